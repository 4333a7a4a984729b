"""Words that mean much the same in a report of business, so that what is fitted for one holds for all."""

from functools import cache

#: `+` adds the regular inflections, and `_` joins two words. A word has one meaning: the first that lists it.
_MEANINGS = {
    # Deals
    "ACQUIRE": """acquire+ absorb+ swallow+ gobble+ nab+ scoop+ snap+ swoop+ take+_over took_over taken_over
        buy+_out bought_out pick+_up""",
    "BUY": "buy buys buying bought purchase+",
    "TAKEOVER": "acquisition acquisitions takeover takeovers buyout buyouts m&a lbo take_private",
    "BUYER": "buyer buyers bidder bidders suitor suitors acquirer",
    "BID": "bid bids bidding approach+ tender_offer auction",
    "OFFER": "offer+ proposal proposals",
    "SELL": "sell sells selling sold offload+ divest+ unload+ dump+ dispose+",
    "SALE": "sale disposal disposals divestment divestiture divestitures disinvestment selloff",
    "MERGE": "merge+ merger mergers combine+ combination amalgamation amalgamate+ megamerger",
    "DEAL": "deal deals transaction agreement agreements pact pacts accord",
    "STAKE": "stake stakes shareholding holding holdings minority",
    "MAJORITY": "majority controlling control remaining rest private",
    "SHARES": "share shares stock stocks stk equity scrip",
    "LISTING": """ipo ipos listing listings list lists listed float+ flotation delist+ spac fpo ofs
        oversubscribed subscribed prospectus bourses""",
    "BUYBACK": "buyback buybacks repurchase+",
    "SPIN": """spin spins spinning spun spinoff spinout demerger demerge+ hive+ split splits separate+
        separation carve+""",
    "UNIT": """unit units division divisions arm subsidiary subsidiaries business businesses biz operations
        ops assets asset portfolio brand brands segment""",
    # Money and growth
    "INVEST": """invest+ investment investments capex infuse+ infusion inject+ injection pump+ pour+ earmark+
        plough+""",
    "SPEND": "spend spends spending spent commit+ outlay allocate+",
    "RAISE": "raise+ hike+ lift+ boost+ ups upped mop+ garner+",
    "FUNDING": """funding buyout_fund eurobond rights_issue share_issue share_offer share_sale capital_hike
        financing fundraising fundraise funds capital round series seed loan loans refinance+ bond bonds notes
        debentures ncd ncds qip placement placing offering convertible warrants grant""",
    "BUILD": """build builds building built construct+ construction groundbreaking greenfield erect+ set+_up
        break+_ground broke_ground ground_breaking""",
    "EXPAND": "expand+ expansion expansions footprint capacity modernize+ modernise+ enlarge+ foray+",
    "OPEN": "open opens opening opened inaugurate+",
    "SITE": """plant plants factory factories mill mills mine mines refinery refineries smelter facility
        facilities site sites warehouse warehouses depot depots fab gigafactory brewery distillery steelworks
        furnace furnaces shipyard foundry terminal terminals hub hubs campus centre centres center centers
        datacentre datacenter data_center data_centers data_centre data_centres reactor reactors pipeline
        pipelines field oilfield platforms cracker lab laboratory complex park""",
    "SHOP": """store stores shop shops branch branches outlet outlets restaurant restaurants pubs location
        locations showroom showrooms dealerships cinemas theaters hotel hotels cafes supermarkets clinics
        offices gyms""",
    "PROPERTY": """property properties apartment apartments tower towers mall malls resort acreage land
        multifamily""",
    # Contracts and partners
    "CONTRACT": "contract contracts offtake subcontract ppa tender tenders",
    "ORDER": "order orders",
    "WIN": "win wins won winning secure+ lands landed bag+ clinch+ receive+ obtain+ gets got nets scores",
    "AWARD": "award+ select+ choose chooses chose chosen pick+ tap+ enlist+",
    "SUPPLY": "supply supplies supplying supplied provide+ deliver+ equip+",
    "DEPLOY": "deploy+ deployment install+ adopt+ implement+ outsource+ lease+",
    "SIGN": "sign+ ink+ seal+ forge+ reach+ agree+ finalise+ finalize+ renew+",
    "PARTNER": """partners partnered partnering partnership partnerships alliance alliances allies
        collaborate+ collaboration collaborations cooperate+ cooperation teams teamed teaming tie ties tied
        tieup jv mou memorandum jointly codeshare collab coalition joint_venture joint_ventures join+_forces
        join+_hands team+_up link+_up work+_together partner_with partner_to partner_on""",
    "LICENCE": "licence+ license+ rights",
    # Products
    "LAUNCH": "launch+ relaunch+ unveil+ introduce+ introduction debut+ rollout premiere+ preview+ roll+_out",
    "RELEASE": "release+ reveal+ showcase+ refresh+ revamp+ pilot piloting available availability",
    "NEW": "new newest latest next",
    "PRODUCT": """product products model models range lineup app apps service services platform device devices
        phone phones smartphone smartphones laptop laptops tablet chip chips processor car cars suv suvs truck
        trucks pickup pickups van sedan sedans hatchback vehicle vehicles ev evs scooter bike bikes motorcycle
        tool tools software feature features version edition variant console headset smartwatch camera drink
        drinks beverage beverages flavour flavours flavor flavors menu snack snacks collection card
        subscription tier etf robot assistant chatbot agent game solution solutions suite program programme
        system""",
    "DRUG": """drug drugs medicine medicines therapy treatment vaccine pill tablets generic biosimilar implant
        antibiotic capsules injectable""",
    "APPROVE": """approve+ approval approvals nod ok oks okay okays okayed clearance clear+ authorise+
        authorize+ authorisation authorization certify certifies certified certification permit permits
        permission greenlight+ green_light""",
    "DRUGWATCH": "fda usfda ema mhra chmp dcgi",
    "RECALL": "recall+",
    "HAZARD": """defect defects defective fault faulty contamination contaminated salmonella listeria coli
        allergen undeclared hazard choking airbag airbags brake brakes""",
    # People
    "APPOINT": """appoint+ appointment appointments reappoint+ name+ hire+ elect+ promote+ elevate+ recruit+
        poach+ induct+ rope+""",
    "JOIN": "join+",
    "QUIT": """resign+ resignation quit quits quitting retire+ retirement depart+ departure departures oust+
        ouster step+_down step+_aside stand+_down stood_down take+_charge leave leaves leaving succeed+
        successor succession replace+ reshuffle+ helm reins""",
    "CHIEF": """ceo ceos cfo cfos coo cto cio cmo chro ciso chief chiefs chairman chairwoman chairperson chair
        boss president presidents director directors md cmd head officer executive executives exec execs
        leader leaders leadership vp svp evp counsel treasurer chief_executive managing_director
        vice_president""",
    "BOARD": "board boards",
    "FORMER": "former formerly ex alum alumni alumnus veteran veterans vet previously onetime",
    "JOBS": "jobs job roles positions",
    "STAFF": """staff workers worker employees employee workforce headcount staffers personnel engineers
        pilots crew drivers nurses machinists miners""",
    "LAYOFF": """layoff layoffs lay+_off laid_off job_cuts job_losses redundancy redundancies redundant
        furlough+ retrench+ retrenchment downsize+ sack+""",
    "CUT": """cut cuts cutting axe+ ax slash+ shed sheds shedding eliminate+ cull+ trim+ chop+ reduce+
        reduction+ lowers lowered lowering pare+""",
    "STRIKE": """strike strikes striking strikers walkout walkouts stoppage stoppages picket+ lockout
        walk+_out walk+_off industrial_action down_tools""",
    "UNION": "union unions teamsters uaw ballot",
    # Results
    "PROFIT": """profit profits profitable profitability earnings ebitda ebit eps income pat pbt ffo nii
        margin margins net""",
    "LOSS": "loss losses writedown writedowns impairment",
    "SALES": """sales revenue revenues turnover takings bookings comps comparable topline volumes volume
        traffic deliveries shipments subscribers backlog premiums""",
    "RESULTS": "results result performance numbers trading",
    "PERIOD": """quarter quarterly quarters qtr qtrly q1 q2 q3 q4 1q 2q 3q 4q h1 h2 half annual fiscal fy yr
        mths yoy yearly""",
    "FORECAST": """guidance outlook outlooks forecast forecasts view target targets goal goals projection
        projections""",
    "ESTIMATE": "estimate estimates expectations consensus views street wall_street",
    "BEAT": "beat beats beating tops topped exceed+ surpass+ miss+ lag+ trail+ disappoint+",
    "REPORT": """report reports reported reporting post posts posted posting log+ clock+ notch+ swing swings
        swung""",
    "EXPECT": "sees expect+ predict+ anticipate+ projects",
    "KEEP": "reaffirm+ reiterate+ maintain+ affirm+ keeps sticks retain+",
    "WARN": "warn+ warnings flag+ caution+",
    "RISE": """rise rises rose rising risen jump+ soar+ surge+ climb+ double+ triple+ treble+ grow grows grew
        growing growth increase+ gain+ leap+ rebound+ zoom+ improve+ rally rallies rallied higher""",
    "FALL": """fall falls fell fallen falling slump+ plunge+ plummet+ tumble+ slide slides slid slip+ dip+
        halve+ decline+ sink sinks sank dive+ shrink+ shrank tank+ widen+ narrow+ lower slow+""",
    "STRONG": """strong stronger robust solid upbeat record bumper better weak weaker soft softer poor tough
        worse bullish cautious""",
    "REGRADE": "upgrade+ downgrade+",
    "RATING": "rating ratings junk coverage price_target price_targets target_price",
    "GRADE": """outperform underperform overweight underweight neutral hold accumulate stable negative
        positive""",
    # Trouble
    "CLOSE": "close closes closing closed",
    "SHUT": """shut shuts shutting shutter+ shutdown shutdowns closure closures closings mothball+ idle+
        cease+ discontinue+ offline shut+_down wind+_down""",
    "HALT": "halt+ suspend+ suspension pause+ stop+",
    "EXIT": "exit+",
    "OUTPUT": "production output manufacturing flights",
    "BANKRUPT": """bankruptcy bankrupt insolvency insolvent liquidation liquidate+ liquidator liquidators
        receivership receivers administrators bust chapter default+ defaulter into_administration
        in_administration for_administration enter+_administration going_concern""",
    "COLLAPSE": "collapse+",
    "CREDITOR": "creditor creditors lenders bondholders nclt nclat restructuring debts dues",
    "SUE": "sue+ countersue+",
    "LAWSUIT": """lawsuit lawsuits suit suits litigation arbitration complaint plaintiffs damages injunction
        verdict class_action legal_action""",
    "CASE": """case cases claim claims dispute disputes appeal appeals plea petition legal patent patents
        copyright trademark""",
    "COURT": "court courts judge judges jury tribunal hc sc circuit ruling",
    "SETTLE": "settle+ settlement settlements resolve+",
    "ACCUSE": """accuse+ allege+ allegedly allegation allegations violate+ violation violations infringe+
        infringement""",
    "PROBE": """probe+ investigate+ investigation investigations investigators inquiry enquiry raid+ subpoena+
        scrutiny scrutinise+ scrutinize+ indict+ indictment prosecute+ censure+""",
    "FINE": "fine fines fined fining penalty penalties penalise+ penalize+",
    "CRIME": """fraud bribery corruption cartel laundering misleading misled antitrust discrimination
        harassment guilty charged""",
    "REGULATOR": """regulator regulators regulatory watchdog watchdogs authority authorities prosecutors
        prosecutor police commission sec ftc doj fca cma cci sebi rbi cbi nhtsa faa osha epa eeoc cfpb cftc
        occ fcc ferc finra ofgem ofcom ofwat ico eu brussels feds""",
    "HACK": "hack+ hacker hackers cyberattack cyberattacks ransomware malware phishing ddos intrusion ransom",
    "BREACH": "breach+ leak+ steal+ stolen stole exposed exposes compromise+ unauthorised unauthorized",
    "CYBER": "cyber cybersecurity",
    # How far it has gone
    "MAY": "may might could likely possible possibly potential potentially reportedly",
    "MULL": """mull+ weigh+ consider+ explore+ eye+ eyeing ponder+ study studies studying evaluate+ assess+
        seek seeks seeking scout+ hunt+ circle+ prepare+ readies readying nears nearing looks looking
        interested keen poised vie+ plots close_to said_to""",
    "TALKS": """talks discussions discuss+ negotiations negotiate+ rumour rumours rumor rumors speculation
        buzz race fray frontrunner""",
    "SOURCES": "sources source familiar",
    "THREAT": "threaten+ threat threats loom+ brink verge",
    "DROP": "drop+ pull+ withdraw withdraws withdrew withdrawn withdrawing end ends ended ending",
    "ABANDON": """abandon+ scrap+ cancel+ shelve+ terminate+ ditch+ scuttle+ abort+ dissolve+ avert+ revoke+
        rescind+ walk+_away call+_off pull+_out back+_out rule+_out give+_up fall+_through fell_through
        fall+_apart lapse+ no_plans no_plan no_intention""",
    "REJECT": """reject+ rejection rebuff+ spurn+ refuse+ block+ veto+ dismiss+ toss+ overturn+ fail+ snub+
        nix+ turn+_down turn+_back throw+_out threw_out vote+_down undervalue+ inadequate
        knock+_back fend+_off""",
    "DENY": "deny denies denied denial denying refute+ quash+ untrue",
    "NOT": "not no never won't doesn't didn't isn't cannot",
    "DONE": "complete+ completion conclude+",
    "PLAN": "plan+ intend+ aim+ propose+",
    # Who is speaking, and who stands by
    "SAY": "say says said saying told tells announce+ confirm+ disclose+",
    "ANALYST": """analyst analysts economist economists strategist strategists researchers consultant
        consultancy expert experts survey poll according finds found research index""",
    "EXPLAINER": "how why what lessons tips inside opinion interview podcast q&a takeaways",
    "ECONOMY": """economy gdp inflation industry sector market markets global prices rates companies firms
        employers""",
    "PUBLIC": """government govt minister ministers council senate senator congress parliament president's
        university school schools army state city federal mayor governor trump""",
    "TRADER": """supplier suppliers customer customers client clients contractor vendor franchisee landlord
        dealer partner auditor adviser advisor advisers""",
    "RIVAL": "rival rivals competitor competitors peer peers compete+ competition challenge vs versus",
    "OWNED": "owned backed led controlled funded parent owner",
    "FIRM": """company firm group giant maker manufacturer producer operator provider developer retailer chain
        lender bank insurer airline carrier startup miner brewer drugmaker carmaker automaker chipmaker
        publisher distributor biotech broker builder housebuilder utility grocer conglomerate fintech major
        specialist wholesaler""",
    # Phrases whose words would mislead.
    "PHRASE": """market_share supply_chain earnings_call net_zero private_equity private_label real_estate
        open_source in_order up_to social_media step+_up""",
    "SUCH": "such like including include includes among",
    "AFTER": "after following amid despite since ahead",
    "WHICH": "which whose who that",
    "PAST": "last ago earlier once",
    "BE": "is are was were be been being",
    "HAS": "has have had",
    "WILL": "will would",
    "THE": "the a an",
    "ITS": "its their",
    "DAY": """monday tuesday wednesday thursday friday saturday sunday today january february march april june
        july august september october november december jan feb aug sept sep oct nov dec""",
}

#: The meanings that name each type of activity.
TYPICAL = {
    type: tuple(meanings.split())
    for type, meanings in {
        "acquisition": "ACQUIRE BUY TAKEOVER BUYER BID SELL SALE MERGE DEAL",
        "merger": "MERGE TAKEOVER DEAL PARTNER",
        "ownership": "STAKE LISTING BUYBACK SPIN",
        "investment": "INVEST SPEND FUNDING BUILD EXPAND",
        "contract": "CONTRACT ORDER SUPPLY DEAL",
        "partnership": "PARTNER DEAL",
        "product-launch": "LAUNCH RELEASE",
        "approval": "APPROVE DRUGWATCH",
        "appointment": "APPOINT QUIT",
        "earnings": "PROFIT LOSS SALES RESULTS PERIOD FORECAST",
        "profit-warning": "PROFIT WARN FORECAST",
        "rating": "REGRADE RATING",
        "layoff": "LAYOFF JOBS",
        "closure": "CLOSE SHUT HALT",
        "bankruptcy": "BANKRUPT COLLAPSE",
        "recall": "RECALL",
        "strike": "STRIKE UNION",
        "lawsuit": "SUE LAWSUIT COURT SETTLE",
        "investigation": "PROBE FINE",
        "cyber-attack": "HACK BREACH",
    }.items()
}
#: Meanings that say how a sentence is built, and nothing of its topic.
GRAMMAR = frozenset({"BE", "HAS", "WILL", "THE", "ITS", "DAY", "WHICH"})
#: After these comes background, up to the next comma.
ASIDES = frozenset({"AFTER", "WHICH", "as", "while", "if", "when", "because", "citing"})
#: Before a company, these and "as" start a clause about it.
CLAUSE_MARKS = frozenset({";", "AFTER", "while", "but", "whereas", "when", "because"})
#: "Agrees to buy it after a rejected bid": the first is the news, and the second its background.
GOING_AHEAD = frozenset({"BUY", "ACQUIRE", "SIGN", "RAISE", "DONE", "WIN"})
SETBACKS = frozenset({"REJECT", "DROP", "ABANDON", "DENY"})
#: After a company, and with an offer as its object, this rejects it. Elsewhere it is a fall.
DECLINING = frozenset({"declines", "declined"})
OFFERS = frozenset({"BID", "OFFER", "TAKEOVER"})
#: These may leave their object to an earlier clause, as in "Tesla falls after Goldman's downgrade".
AIMED = OFFERS | {"REGRADE", "RATING"}
#: What a share price does.
MOVES = frozenset({"RISE", "FALL", "DROP"})
#: What one can be to a company.
POSTS = frozenset({"CHIEF", "TRADER", "OWNED", "BOARD"})
#: A sentence with one of these may give the sum of an activity that another reports.
PRICING = frozenset({"DEAL", "CONTRACT", "FINE", "SETTLE", "worth", "valued", "value", "pay", "paid", "cost"})
#: Beside these, more than half is a majority.
TRADING = frozenset({"STAKE", "BUY", "ACQUIRE", "SELL"})
#: After these, a company's other name is a business that it buys or sells.
DEALING = frozenset({"BUY", "ACQUIRE", "SELL", "SALE", "TAKEOVER"})
LINKS = frozenset(
    {"to", "by", "from", "of", "with", "for", "in", "at", "on", "against", "over", "into", "as"}
)
LIST_MARKS = frozenset({",", "and", "&", "or", "-", "/"})
#: An article of some length on business has several of these. One on sport, politics or the arts has few.
BUSINESS = frozenset(
    """
    company companies firm firms business businesses shares shareholders investors profit profits revenue
    revenues sales customers industry retailer maker factory plant takeover acquisition employees workers
    staff workforce jobs supplier contractor manufacturer developer chain orders production products earnings
    ceo executive merger brand operator startup quarterly clients producer stores insurer lender bank airline
    inc ltd plc corp limited market costs crore billion million funding regulator
    """.split()  # noqa: SIM905
)
#: Meanings by which one company only speaks of another, as in "X analysts say that Y may cut jobs".
HEARSAY = r"""@\ (?:(?:'s\ )?ANALYST\ )?(?:SAY|REPORT|EXPECT|WARN|:|thinks?|believes?)\ (?:WHICH\ )?
    @\ (?:MAY|WILL|PLAN|MULL|BE|to|should|must)\b"""
#: A full stop after these need not end the sentence.
ABBREVIATIONS = frozenset(
    """inc corp co ltd plc bros mr mrs ms dr prof st rs no vs jr sen rep gov adj
    jan feb aug sept oct nov dec""".split()  # noqa: SIM905
)
#: "The company" and "it" stand for the company in the headline.
DEFINITE, PRONOUNS = "the", frozenset({"it", "its"})


@cache
def meanings() -> dict[str, str]:
    """By folded word, or by two with a space between."""
    found: dict[str, str] = {}
    for inflected in (False, True):
        for meaning, words in _MEANINGS.items():
            for word in words.split():
                first, plus, rest = word.replace("_", " ").partition("+")
                if bool(plus) == inflected:
                    for form in _inflections(first) if inflected else (first,):
                        found.setdefault(form + rest, meaning)
    return found


def _inflections(word: str) -> tuple[str, ...]:
    """Some are no words, which does no harm."""
    if word[-1] == "e":
        return word, f"{word}s", f"{word}d", f"{word[:-1]}ing"
    plural = f"{word}es" if word[-1] in "shxo" else f"{word}s"
    doubled = (f"{word}{word[-1]}ed", f"{word}{word[-1]}ing") if word[-2] in "aeiou" else ()
    return word, plural, f"{word}ed", f"{word}ing", *doubled

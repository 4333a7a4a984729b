"""The classes of words that stand around company names."""

from typing import Final

from classifier.english.legal_forms import FORMS

#: The bits below these are the tokeniser's own. Model files store them, so they must not change.
NAME_START: Final = 1 << 5
SMALL_NAME_START: Final = 1 << 6
HEAD: Final = 1 << 7
MODIFIER: Final = 1 << 8
PLACE: Final = 1 << 9
LEGAL: Final = 1 << 10
ENDING: Final = 1 << 11
PUBLIC: Final = 1 << 12
ROLE: Final = 1 << 13
PERSON_TITLE: Final = 1 << 14
COMMENTATOR: Final = 1 << 15
POSSESSION: Final = 1 << 16
ACTION: Final = 1 << 17
JOINER: Final = 1 << 18
MARKET: Final = 1 << 19
VAGUE: Final = 1 << 20
REPORT: Final = 1 << 21
STAKE: Final = 1 << 22
GIVEN_NAME: Final = 1 << 23
TRADE: Final = 1 << 24
DEALING: Final = 1 << 25
CREDIT: Final = 1 << 26
LINK: Final = 1 << 27
WHOLE_NAME: Final = 1 << 28
NAME_SECOND: Final = 1 << 30

#: Endings that a name is as often printed without.
OPTIONAL_ENDINGS = frozenset({"group", "holdings", "holding", "company", "companies", "international"})

_WORDS = {
    LEGAL: FORMS,
    ENDING: """group holdings holding company companies industries enterprises partners capital ventures
        technologies systems solutions networks software semiconductor semiconductors electronics labs
        laboratories pharmaceuticals pharmaceutical pharma therapeutics biosciences biotech bioscience
        biologics diagnostics bank bancorp bancshares bankshares financial securities investments advisors
        advisers associates insurance assurance airlines airways aviation aerospace motors motor automotive
        petroleum resources minerals mining metals steel chemicals foods brands beverages breweries brewery
        stores properties realty reit telecom communications wireless entertainment studios logistics shipping
        robotics analytics consulting resorts hotels energy renewables midstream management pictures
        contracting healthcare investors equity advisory fintech telecommunications manufacturing engineering
        developments automation instruments devices outfitters restaurants gruppe groep koncernen""",
    PUBLIC: """ministry department commission committee council agency authority association federation union
        university college school institute institution court parliament congress senate government party
        office bureau administration board reserve central federal foundation society centre center
        organization organisation army navy police church museum hospital index act treaty forum summit
        conference confederation consortium chamber league cup award awards prize street avenue road square
        stadium arena county city state world secretary minister regulator ombudsman network programme program
        initiative coalition alliance campaign parliamentary working week day""",
    ROLE: """ceo cfo coo cto chief chairman chairwoman chair boss founder cofounder executive executives
        spokesman spokeswoman spokesperson president director vp""",
    PERSON_TITLE: """mr mrs ms miss dr sir dame lord lady prof professor senator sen rep gov governor judge
        justice mayor saint st king queen prince princess general gen coach""",
    COMMENTATOR: """analyst analysts economist economists strategist strategists researcher researchers
        research strategy analysis economics expert experts consultant consultants consultancy partner
        portfolio manager officer head trader broker brokerage forecaster""",
    REPORT: "survey poll data report note study index figures estimates reported reports interview",
    POSSESSION: """shares stock stocks shareholders shareholder investors earnings revenue revenues profit
        profits sales results customers employees staff workers stores subsidiary unit division headquarters
        valuation dividend ipo products brand factory plant business bosses rival rivals management""",
    ACTION: """announced announces acquired acquires reported reports posted posts launched launches unveiled
        unveils agreed agrees raised raises plans expects sells operates employs owns declined confirmed
        warned warns bought buys makes recalled recalls rose fell gained jumped climbed dropped slid
        downgraded upgraded reiterated reaffirmed lowered initiated develops provides offers manufactures""",
    STAKE: """shares stake shareholder shareholders acquisition takeover subsidiary parent owner unit ipo ceo
        cfo founder cofounder analyst analysts economist economists strategist strategists""",
    TRADE: """iron gold copper lithium uranium oil gas power solar water media health medical research
        economics futures funds fund trust markets wealth aircraft air rail leisure estate homes land
        construction international global worldwide digital data services products retail mobile games music
        travel insights intelligence ratings exploration materials cement paper life mutual credit ai bio""",
    DEALING: """acquire acquires acquired acquiring buy buys bought buying rival rivals competitor competitors
        joined partner supplier customer client""",
    CREDIT: "source sources photo photograph copyright contact",
    JOINER: "& - de del da do di du van von der la le y",
    LINK: "of and 's for",
    MODIFIER: """largest biggest leading top major big small global multinational international local regional
        national independent private public listed troubled struggling embattled rival online based owned run
        backed state family giant second third specialist upmarket budget luxury""",
    GIVEN_NAME: """aaron adam adrian ahmed alan albert alex alexander ali alice alison amanda amy andrea
        andrew andy angela ann anna anne anthony antonio arthur barack barbara barry ben benjamin bernard
        bernie beth betty bill billy bob bobby boris brad brendan brett brian bruce bryan carl carlos carol
        caroline catherine charles charlie charlotte chris christian christine christopher claire colin craig
        dan daniel danny darren dave david dean deborah dennis derek diana diane dominic don donald donna doug
        douglas duncan ed eddie edward elizabeth ellen elon emily emma emmanuel eric fiona francis frank fred
        gary gavin geoff george gerald gerry gina glenn gordon graham greg gregory hannah hans harold harrison
        harry heather helen henry hillary howard hugh ian jack jacob jake james jamie jan jane janet jason jay
        jean jeff jeffrey jennifer jenny jeremy jerome jerry jessica jill jim jimmy joan joanna joe joel john
        johnny jon jonathan jose joseph josh joshua juan judith julia julian julie justin karen karl kate
        katherine katie keir keith kelly ken kenneth kevin kim kyle larry laura lauren lawrence leo lewis
        linda lisa liz louis louise lucy luis luke marc marco margaret maria marie mario mark martin mary matt
        matthew megan melissa michael michelle mike mohamed mohammed nancy natalie nathan neil nicholas nick
        nicola nigel oliver olivia patricia patrick paul pedro pete peter phil philip pierre rachel ralph ray
        raymond rebecca richard rick rishi rob robert robin roger ron ronald ross roy russell ruth ryan sally
        sam samuel sandra sara sarah scott sean sharon simon sophie stephanie stephen steve steven stuart sue
        susan ted terry theresa thomas tim timothy tina todd tom tommy tony victor vincent vladimir walter
        warren wayne william""",
    VAGUE: """new first big great good best global national general united north south east west northern
        southern eastern western international royal grand standard advanced applied digital smart green blue
        red black white gold golden silver star sun home life health power real true open free high parent
        holding other private public investment asset risk wealth senior related read click""",
}
WORDS = {bit: frozenset(words.split()) for bit, words in _WORDS.items()}

"""The forms of a word, for searching. A stemmer would also join generic to general, and Boeing to BoE."""

import re

from classifier.english.words import STOP_WORDS

#: Only these take -ed and -ing, since so many names end like that: Corning, Manning, Kering, United.
_VERBS = frozenset(
    """
    abandon abolish absorb abuse accelerate accept access account accuse achieve acknowledge acquire act
    adapt add address adjust admit adopt advance advertise advise affect affirm agree aid aim alert align
    allege allocate allow alter amend analyse analyze announce answer anticipate apologise apologize appeal
    appear apply appoint approach approve argue arrange arrest arrive ask assemble assess assist assume
    attack attempt attend attract auction audit authorise authorize automate avert avoid await award axe
    bail balance ban bank bankrupt bar battle beat begin believe benefit bet bid bill blacklist blame blend
    block blow board bolster book boom boost borrow bounce boycott brace brand breach break brew bribe bring
    broadcast broaden budget build bundle burn bus buy call campaign cancel cap capture carry carve cause
    cease celebrate certify chair challenge change charge charter chase cheat check choose cite claim clash
    clean clear climb close collaborate collapse collect combine commission commit compare compensate compete
    complain complete comply conclude condemn conduct confirm connect consider consolidate construct consult
    consume contain contaminate continue contract contribute control convert convict cook cool cooperate cope
    copy cost count cover crack crash create criticise criticize cross crush curb cut damage deal debate
    debut decarbonise decarbonize decide declare decline decommission decrease default defeat defend defer
    define defraud delay delete delist deliver demand demerge demolish deny depart depend deploy deposit
    deregulate describe design destroy detain detect deteriorate devalue develop die dig dilute dip disappoint
    disclose discontinue discount discover discriminate discuss dismiss dispose dispute disrupt dissolve
    distribute ditch dive diversify divest divide dominate donate double downgrade download downsize draft
    drag draw drill drink drive drop dump earn ease eat elect electrify eliminate emerge emit employ enable
    encourage encrypt end endorse enforce engage enhance ensure enter equip erode escalate establish estimate
    evacuate evade evaluate evict examine exceed exchange exclude execute exempt exit expand expect expire
    explain explode exploit explore export expose extend extract eye face fail fall falter farm favor favour
    fear fight file fill finalise finalize finance find fine finish fire fish fix flag flee float flood fly
    focus fold follow forbid force forecast foreclose forge form frack franchise freeze fuel fund furlough
    gain gamble generate give grab grant ground grow guarantee hack halt halve handle harm harvest heat hedge
    help hide hike hire hit hold host hunt hurt identify ignore implement import impose improve include
    increase incur indict infect inflate inform infringe inject injure innovate inspect install insure
    integrate intend intervene introduce invade invent invest investigate invite involve issue jail join jump
    keep kill label lack lag land launch launder lead leak leap learn lease leave lend levy license lift limit
    link liquidate list litigate live load lobby lock look loom lose lower maintain make manage mandate
    manipulate manufacture market measure meet merge migrate mine mislead miss modernise modernize monitor
    mothball move mull name narrow nationalise nationalize need negotiate nominate notify object obtain offer
    offload offset offshore onshore open operate oppose order organise organize oust outperform outsource
    overcharge overhaul oversee overtake overturn owe own pack package partner pass patch patent pause pay
    peak penalise penalize perform permit phase pick picket pilot pitch place plan plant play plead pledge
    plummet plunge poach pollute post postpone power predict prepare prescribe present prevent price print
    prioritise prioritize privatise privatize probe process procure produce profit prohibit promise promote
    propose prosecute protect protest prove provide publish pull pump punish purchase pursue push qualify
    question quit quote raid raise rally ramp rank rate reach react reaffirm rebound rebrand rebuild rebuff
    recall receive recommend record recover recruit recycle redeem redevelop reduce refinance refine reform
    refund refurbish refuse register regulate reinstate reject relaunch relax release relocate rely remain
    remove rename renegotiate renew renovate rent reopen reorganise reorganize repair repay repeal replace
    report repossess repurchase request require rescue reshore reshuffle resign resist resolve respond restart
    restate restore restrict restructure result resume retain retaliate rethink retire retreat return reveal
    reverse review revise revive revoke reward rig rise risk roll rule run rush sack sail sanction save scale
    scam scrap screen search secure seek seize select sell send sentence separate serve settle shake share
    shed shelve shift ship shop shortlist show shrink shut shutter sign signal sink slam slash slide slip slow
    slump smuggle snap soar solve source spark speak speculate speed spend spike spill spin split sponsor
    spread spy squeeze stabilise stabilize stagnate stall start stay steal step stimulate stockpile stop store
    stream streamline strengthen strike strip struggle study submit subscribe subsidise subsidize succeed sue
    suffer suggest supply support surge surpass surprise survey survive suspend swap swing switch tackle take
    talk tap target tax teach tell tender terminate test think threaten tighten top track trade train transfer
    transform transport travel treat trial trigger trim triple try tumble turn undercut underpay underperform
    underwrite unionise unionize unlock unveil unwind update upgrade uphold urge use vaccinate value veto
    violate visit vote vow wait waive walk want warn watch weaken weigh welcome widen win wipe withdraw
    withhold work worry worsen write yield
    """.split()  # noqa: SIM905
)
#: Each starts with its base. Forms that are mostly other words (fed, left, found, saw) are left out.
_IRREGULAR = {
    forms[0]: forms[1:]
    for forms in map(
        str.split,
        """
        beat beaten, begin began begun, blow blew blown, break broke broken, bring brought, build built,
        buy bought, choose chose chosen, deal dealt, die dying, dig dug, draw drew drawn, drink drank,
        drive drove driven, eat ate eaten, fall fell fallen, fight fought, flee fled, fly flew flown,
        forbid forbade forbidden, freeze froze frozen, give gave given, grow grew grown, hide hid hidden,
        hold held, keep kept, lead led, lend lent, lose lost, make made, meet met, mislead misled,
        oversee oversaw overseen, overtake overtook overtaken, pay paid, rebuild rebuilt, repay repaid,
        rise rose risen, run ran, seek sought, sell sold, send sent, shake shook shaken, show shown,
        shrink shrank shrunk, sink sank sunk, slide slid, speak spoke spoken, spend spent, spin spun,
        steal stole stolen, strike struck, swing swung, take took taken, teach taught, tell told,
        underpay underpaid, underwrite underwrote underwritten, uphold upheld, win won,
        withdraw withdrew withdrawn, withhold withheld, write wrote written, analysis analyses,
        child children, crisis crises, half halves, index indices, knife knives, man men, shelf shelves,
        thief thieves, woman women, cargo cargoes, embargo embargoes, hero heroes, potato potatoes,
        tomato tomatoes, veto vetoes, tornado tornadoes, bus bused busing, eye eyeing, axe axing
        """.split(","),  # noqa: SIM905
    )
}
_BASES = {form: base for base, forms in _IRREGULAR.items() for form in forms}
#: They end in s, and mean something else without it.
_NOT_PLURALS = frozenset(
    """
    aids arms economics goods hays lens mars means news odds rolls sears species wales wells
    """.split()  # noqa: SIM905
)
_SHORTEST = 3
_ONE_SHORT_SYLLABLE = re.compile(r"(?:[^aeiou]|qu)*[aeiou][^aeiouwxy]")
_SHORT_ENDING = re.compile(r"(?:[^aeiou]|qu)[aeiou][^aeiouwxy]$")


def inflections(word: str) -> set[str]:
    """A word in lower case, with its plural or singular and its forms as a verb."""
    guesses = {word, _BASES.get(word, word)}
    guesses |= {word[:-cut] + end for cut in range(1, 5) for end in ("", "e", "y")}
    return {word}.union(*(forms for base in guesses if word in (forms := _forms(base))))


def _forms(base: str) -> set[str]:
    if len(base) < _SHORTEST or not base.isalpha() or base in STOP_WORDS or base in _NOT_PLURALS:
        return {base}
    takes_i = base[-1] == "y" and base[-2] not in "aeiou"
    hisses = base.endswith(("s", "x", "z", "ch", "sh"))
    forms = {base, *_IRREGULAR.get(base, ())}
    forms |= {f"{base[:-1]}ies" if takes_i else f"{base}es" if hisses else f"{base}s"} - _NOT_PLURALS
    if base.endswith(("y", "ch")):
        forms.add(f"{base}s")  # Sainsburys, fintechs
    if base in _VERBS:
        stems = [] if _ONE_SHORT_SYLLABLE.fullmatch(base) else [base.removesuffix("e")]
        stems += [base + base[-1]] if _SHORT_ENDING.search(base) else []
        forms |= {f"{base[:-1]}ied" if takes_i else f"{stem}ed" for stem in stems}
        forms |= {f"{base if base.endswith('ee') else stem}ing" for stem in stems}
    return forms

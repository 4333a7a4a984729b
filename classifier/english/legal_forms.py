"""The legal forms that English news and registers put round a company's name, from any country."""

import re

#: Without their full stops. Those of one token are also a word class, `cues.LEGAL`.
FORMS = """inc incorporated corp corporation co ltd limited plc llc llp lp lllp ulc pbc dac ag gmbh kgaa kg
    mbh se sa saa sas sasu sarl spa srl sl slu nv bv ab asa oyj oy aps pte pty pvt bhd berhad sdn tbk kk pjsc
    ojsc cjsc jsc pao oao ooo zao sab sapi ltda psc qsc qpsc saog saoc ksc kscp bsc wll fze fzco pcl nyrt zrt
    kft sro ehf ltee"""
#: As an article's tokens, without full stops.
SEVERAL_TOKENS = (
    *(("A", "/", "S"), ("(", "publ", ")"), ("de", "CV"), ("Sp", "", "z", "oo"), ("sp", "", "z", "oo")),
    *(("&", "Company"), ("and", "Company"), ("and", "Co"), ("&", "Cie")),
)
#: Legal forms of several words, as registers write them.
_PHRASES = r"""(?:&|and)\s(?:co|cie|company)|a/s|a\.\s?s|(?:sab\s|s\.a\.b\.?\s)?de\sc\.?\s?v|de\sr\.?l
    |sp\.?\sz\so\.?o|(?:public|private|(?:public\s)?joint\sstock)\s(?:company|co\.?|limited|ltd)"""
#: A class of share, as brokers write it: "-Cl B", "A/S-B", " Pref", "-Sp ADR", "/The".
_SHARES = re.compile(
    r"""(?:[,\s/-]+(?:(?:class|cl|series|ser\.?)\s[a-c]|(?:common|ordinary|preferred|[a-c])\s(?:stock|shares?|shs)
    |(?:spon(?:sored)?\s|sp\s)?[ag]d[rs]|ord|pref|pfd|prf|reg|vz)|/the|(?:(?<=\b(?:a/s|asa|oyj|plc|inc|ltd))
    |(?<=\b(?:ab|ag|se|co))|(?<=\bcorp))\.?[\s-]+[a-c])\.?$""",
    re.IGNORECASE | re.VERBOSE,
)
_DOTTED = "|".join(r"\.?".join(form) for form in FORMS.split())
_ENDING = re.compile(rf"(?:[,\s]+|(?<=\.))(?:-\s)?(?:{_PHRASES}|{_DOTTED})\.?$", re.IGNORECASE | re.VERBOSE)
#: "(publ)", "(Pty)", "(The)", "(Cayman)", and the state that EDGAR appends: "ACME CORP /DE/".
_REMARK = re.compile(r"\s*(?:\([^()]*\)|(?<!\b[Aa])[/\\]\s*[A-Za-z]{2,3}[/\\]?$|\s[/\\].*$|[/\\]$)")
_OPENING = re.compile(r"^(?:PT|PJSC|OJSC|JSC|PAO|OAO|OOO)\.? (?=\w)")
_LONGEST_NAME = 200


def without_legal_form(name: str) -> str:
    """As news prints it: "Ericsson" for "Ericsson AB (publ), Class B"."""
    plain = _OPENING.sub("", " ".join(_REMARK.sub(" ", name[:_LONGEST_NAME]).split()))
    while (shorter := _ENDING.sub("", _SHARES.sub("", plain)).rstrip(" ,")) != plain:
        plain = shorter
    return plain or name

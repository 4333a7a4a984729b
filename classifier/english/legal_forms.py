"""The legal forms that English news and registers put round a company's name, from any country."""

import re

#: Without their full stops. Those of one token are also a word class, `cues.LEGAL`.
FORMS = """inc incorporated corp corporation co ltd limited plc llc llp lp lllp ulc pbc dac ag gmbh kgaa kg
    mbh se sa saa sas sasu sarl spa srl sl slu nv bv ab asa oyj oy aps pte pty pvt bhd berhad sdn tbk kk pjsc
    ojsc cjsc jsc pao oao ooo zao sab sapi ltda psc qsc qpsc saog saoc ksc kscp bsc wll fze fzco pcl nyrt zrt
    kft sro ehf ltee"""
#: Those of several tokens, and those that are a legal form only after another or in a register.
_PHRASES = r"""(?:&|and)\s(?:co|cie|company)|a/s|a\.\s?s|(?:sab\s|s\.a\.b\.?\s)?de\sc\.?\s?v|de\sr\.?l
    |sp\.?\sz\so\.?o|(?:public|private|(?:public\s)?joint\sstock)\s(?:company|co\.?|limited|ltd)
    |(?:class|cl|series|ser\.?)\s[a-c]|(?:common|ordinary)\s(?:stock|shares?)|(?:sponsored\s)?ad[rs]|ord"""
_DOTTED = "|".join(r"\.?".join(form) for form in FORMS.split())
_ENDING = re.compile(rf"(?:[,\s]+|(?<=\.))(?:-\s)?(?:{_PHRASES}|{_DOTTED})\.?$", re.IGNORECASE | re.VERBOSE)
#: "(publ)", "(Pty)", "(The)", "(Cayman)", and the state that EDGAR appends: "ACME CORP /DE/".
_REMARK = re.compile(r"\s*(?:\([^()]*\)|(?<!\b[Aa])[/\\]\s*[A-Za-z]{2,3}[/\\]?$|\s[/\\].*$|[/\\]$)")
_OPENING = re.compile(r"^(?:PT|PJSC|OJSC|JSC|PAO|OAO|OOO)\.? (?=\w)")
_LONGEST_NAME = 200


def without_legal_form(name: str) -> str:
    """As news prints it: "Ericsson" for "Ericsson AB (publ), Class B"."""
    plain = _OPENING.sub("", " ".join(_REMARK.sub(" ", name[:_LONGEST_NAME]).split()))
    while (shorter := _ENDING.sub("", plain).rstrip(" ,")) != plain:
        plain = shorter
    return plain or name

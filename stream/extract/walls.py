"""Tell an article from what is served in its place: a consent form, a paywall, a bot check, an error."""

import re

SHORT_TEXT = 1200
"""With this many characters besides the notices, a page is an article whatever else it says."""
STUB_TEXT = 500
LONGEST_WALL = 8000

# Notices address the reader, which news about cookies, paywalls and robots does not.
_BARRIER = re.compile(
    r"\b(?:"
    r"(?:subscribe|subscription|(?:log|sign) ?(?:in|up)|register|an account|free account)\b[^.]{0,50}"
    r"to (?:continue|keep reading|read|view|unlock|access (?:this|the full))"
    r"|to (?:continue|keep) reading\b|to read the (?:full|rest of)[^.]{0,40}(?:subscri"
    r"|(?:log|sign) ?in|regist)"
    r"|already (?:a (?:subscriber|member)|have an account|subscribed|registered)\?"
    r"|this (?:article|content|story|post|page) is [^.]{0,40}(?:subscribers|members)"
    r"|you(?:.ve| have) (?:reached|read|used)[^.]{0,40}(?:limit|free)"
    r"|you (?:must|need to) (?:be (?:logged|signed)|log ?in|sign ?in)|forgot(?:ten)? (?:your )?password"
    r"|(?:enable|turn on|activate) (?:javascript|js|cookies)\b|javascript is (?:disabled"
    r"|required|not|turned off)"
    r"|(?:requires|without) javascript|(?:disable|turn off) (?:your|any) ad.?block"
    r"|(?:verify|verifying|confirm|prove)[^.]{0,15}you(?:.re| are) (?:a )?(?:human|not a)"
    r"|you(?:.re| are) not a (?:ro)?bot"
    r"|checking (?:your browser|if the site connection)|security of your connection|are you a (?:robot|human)"
    r"|(?:traffic|activity) from your|your (?:request|access|ip)[^.]{0,30}(?:blocked|denied|limited)"
    r"|you (?:have been|were) blocked|you do(?:n.t| not) have permission"
    r"|complete the (?:security check|captcha)"
    r"|press (?:&|and) hold|ray id\b|incident id\b"
    r"|(?:page|article|content|story) (?:that )?you(?:.re| are| were|.ve| have)? (?:look|request|tr[iy])"
    r"|(?:this|that|requested) (?:page|url|article)[^.]{0,20}"
    r"(?:not (?:be )?found|n.t (?:exist|be found)|not exist|no longer)"
    r"|we (?:can.t|cannot|could ?n.t|could not) (?:seem to )?find (?:the|that|this"
    r"|what)\b[^.]{0,12}(?:page|you)"
    r"|(?:not |un)available in your (?:country|region|location)"
    r")"
)
_CONSENT = re.compile(
    r"\b(?:(?:we|our partners|this (?:web)?site)\b[^.]{0,40}\b(?:uses?"
    r"|store)\b[^.]{0,30}(?:cookies|information on)"
    r"|(?:accept|reject|allow) (?:all\b|cookies)|(?:cookie|privacy|consent) (?:settings"
    r"|preferences|choices|policy)"
    r"|your (?:consent|personal data|privacy|choices)|(?:these|our use of) cookies"
    r"|personali[sz]ed (?:ads|advertising|content)"
    r"|(?:wir verwenden|nous utilisons des|utilizamos|utilizziamo i) cookies?)"
)
_FIRST_PERSON = re.compile(r"\b(?:we|our|you|your|wir|nous|utilizamos|utilizziamo|this (?:web)?site)\b")
_REPORTING = re.compile(r"\b(?:said|says|told|announced|according to)\b")
_TITLE = re.compile(
    r"(?:(?:oops|sorry|error|40[134]|410|429|50[023])\W*)*"
    r"(?:(?:page|article|file) not found|not found|40[134]|forbidden|too many requests|service unavailable"
    r"|access (?:to this page has been )?denied|just a moment|one moment, please|attention required"
    r"|are you a robot|(?:human|security|bot) (?:verification|check)|pardon our interruption|captcha"
    r"|(?:log|sign) ?in|subscribe to read|before you continue(?: to \w+)?)\W*(?:error\W*)?(?: [|–—-] .*)?"
)


def is_wall(title: str, lines: list[str]) -> bool:
    size = sum(map(len, lines))
    # Only consent forms run long.
    if size > LONGEST_WALL or (size > 2 * SHORT_TEXT and not any("ookie" in line for line in lines)):
        return False
    if size < SHORT_TEXT and _TITLE.fullmatch(title.lower()):
        return True
    barrier, consent, other = 0, 0, 0
    for line in lines:
        words = "" if _REPORTING.search(line) else line.lower()
        if _BARRIER.search(words):
            barrier += len(line)
        elif _CONSENT.search(words) and _FIRST_PERSON.search(words):
            consent += len(line)
        elif (other := other + len(line)) >= SHORT_TEXT:
            return False
    return barrier + consent > other or (barrier > 0 and other < STUB_TEXT)

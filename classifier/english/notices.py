"""What publishers say to their readers on a page, as against the news."""

import re

# Notices address the reader, which news about cookies, paywalls and robots does not.
# The patterns for walls take a line with a space put before it. They open with what stands before a word,
# which is searched for much faster than `\b`.
_GAP = r"[^0-9A-Za-zÀ-ɏ]"
BARRIER = re.compile(
    rf"{_GAP}(?:"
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
CONSENT = re.compile(
    _GAP + r"(?:(?:we|our partners|this (?:web)?site)\b[^.]{0,40}\b(?:uses?"
    r"|store)\b[^.]{0,30}(?:cookies|information on)"
    r"|(?:accept|reject|allow) (?:all\b|cookies)|(?:cookie|privacy|consent) (?:settings"
    r"|preferences|choices|policy)"
    r"|your (?:consent|personal data|privacy|choices)|(?:these|our use of) cookies"
    r"|personali[sz]ed (?:ads|advertising|content)"
    r"|(?:wir verwenden|nous utilisons des|utilizamos|utilizziamo i) cookies?)"
)
FIRST_PERSON = re.compile(rf"{_GAP}(?:we|our|you|your|wir|nous|utilizamos|utilizziamo|this (?:web)?site)\b")
REPORTING = re.compile(rf"{_GAP}(?:said|says|told|announced|according to)\b")
WALL_TITLE = re.compile(
    r"(?:(?:oops|sorry|error|40[134]|410|429|50[023])\W*)*"
    r"(?:(?:page|article|file) not found|not found|40[134]|forbidden|too many requests|service unavailable"
    r"|access (?:to this page has been )?denied|just a moment|one moment, please|attention required"
    r"|are you a robot|(?:human|security|bot) (?:verification|check)|pardon our interruption|captcha"
    r"|(?:log|sign) ?in|subscribe to read|before you continue(?: to \w+)?)\W*(?:error\W*)?(?: [|–—-] .*)?"
)

POINTER = re.compile(
    r"\W{0,9}(?:(?:read (?:more|also|next)|also read|see also|related(?: \w+)?|more|watch|recommended"
    r"|(?:photo|image|picture)(?: credit| source)?s?) ?(?:[:|»]| [–—-] )"
    r"|(?:advert(?:isement)?|sponsored|read more|don.t miss"
    r"|(?:story|article) continues (?:below|after).{0,20})\W*$)",
    re.IGNORECASE,
)
_CALL = (
    r"(?:please )?(?:(?:sign up|subscribe) (?:for|to|here|now|today)|click here"
    r"|(?:follow|like|join|find|email|contact) us\b"
    r"|follow .{0,40}(?:@\w| on (?:twitter|x|facebook|instagram|google news|whatsapp|linkedin|bluesky)\b)"
    r"|add (?:us|.{0,30}) as a preferred source|get in touch with (?:us|our)\b|for more (?:stories|news)\b"
    r"|(?:do you )?have a (?:story|news tip|tip)\b|got a (?:story|tip)\b|listen (?:here|to this article)"
    r"|we apologi[sz]e, but|try refreshing your|your browser does(?: not|n.t) support"
    r"|share (?:it|this)\b|download (?:our|the) .{0,30}app\b)"
)
RIGHTS = "all rights reserved"
OPENING_APPEAL = re.compile(rf"\W{{0,9}}{_CALL}|{RIGHTS}|(?:copyright )?©", re.IGNORECASE)
LATER_APPEAL = re.compile(rf"[.?!] {_CALL}", re.IGNORECASE)
PRICE_SIGNS = ("$", "£", "€", "₹", "¥", "Rs", "RS", "illed", "ILLED")
PRICE = re.compile(
    r"(?:[$£€₹¥]|\brs\.? ?)\d[\d.,]*(?: ?/ ?| (?:per|a|every|for(?: the first| your first)?) (?:\w+ )?)"
    r"(?:day|week|wk|month|mo|quarter|year|yr)|\bbilled (?:monthly|annually|yearly|as|every)"
)
OFFER = re.compile(
    r"\b(?:cancel (?:at )?any ?time|your (?:free )?(?:trial|subscription)|digital access|best value"
    r"|(?:choose|select|pick) (?:a|your|this) (?:plan|subscription|package))\b"
    r"|^ (?:(?:try|get|enjoy) )?(?:unlimited|full) access|^ subscribe\b|^ become a (?:member|subscriber)"
)
WAITING = re.compile(
    r"^\W*(?:redirecting|loading|please wait|one moment|just a moment|opening|taking you|object moved)\b"
    r"|\byou (?:are|will be|should be)(?: being| now| automatically)* (?:redirected|forwarded|taken)"
    r"|\bif (?:nothing happens|you are not|your browser does|the page does)|\b(?:page|document) has moved"
)
LIVE_REPORT = re.compile(
    r"^live\b ?[:–—|-]|[:–—|-] ?live\W*$|\blive(?::| updates?\b| blog\b| coverage\b)|\bas it happened\b",
    re.IGNORECASE,
)
UPDATED = re.compile(r"updat|modif", re.IGNORECASE)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
#: A whole date within a line, with the time of day if one follows.
DATE = re.compile(
    rf"(?P<day>\b(?i:{_MONTH} {_DAY},? |{_DAY}[ -](?:of )?{_MONTH},?[ -])\d{{4}}|\b\d{{4}}-\d\d-\d\d"
    r"|\b\d\d?[./]\d\d?[./]\d{4})(?!\d)"
    r"(?:(?:[ ,|·–-]+| at )(?P<time>\d\d?:\d\d(?::\d\d)?(?i: ?[ap]\.?m\b\.?)?(?: [A-Z]{1,3}T\b| UTC\b)?))?"
)

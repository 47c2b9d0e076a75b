"""How English introduces a credential. The patterns are regular expressions."""

from .words import listed

PASSWORD = r"pas{1,3} ?w[oa]?rds?|passwrod|passwd|pwd?|pass ?codes?"
PHRASE = r"pass ?phrase|(?:seed|recovery|secret|mnemonic) (?:phrase|words)"
KEY = (
    r"(?:api|access|secret|private|licen[cs]e|product|encryption|signing|ssh|wi-?fi|wpa2?|recovery"
    r"|master|account|auth|app|deploy|admin)[ _-]?key|token|secret"
    r"|key(?=(?: (?:for|to|of) [^.,;]{1,60}?)?(?: is|:) \S{16})|credentials?|creds|login"
)
CODE = (
    r"pin(?: ?(?:code|number))?|otp|totp|cvv2?|cvc|(?:verification|one[- ]time|security|2fa|mfa"
    r"|two[- ]factor|auth|authentication|authenticator|log-?in|sign[- ]in|sms|backup|recovery"
    r"|unlock|door|gate|alarm|keypad|lock ?box|lock|safe|garage|entry|access)"
    r" (?:codes?|combination)"
    r"|(?:code|combination)(?= (?:for|to) (?:the|my|our) (?:\w{1,12} )?"
    r"(?:door|gate|alarm|safe|lock|padlock|lockbox|garage|keypad)\b)"
)
PASS = r"pass(?=:| is )"
"""A password only if the value looks like one."""
ANSWER = r"answer to (?:my|the|your) (?:security|secret) question|(?:security|secret) answer"
LOGIN = r"\b(?:log ?in|sign ?in|credentials?|creds)\b"
"""After this, the second half of name/value is a password."""
LEADS_TO = r"(?:\b(?:is|was|to|from|now|it['’]s)|[:,?>=]) {1,3}"
"""Before a value that stands further from the name of its credential."""
CHANGE = r"\b(?:changed?|went) from (?:\S{4,12} to )?"
ELSEWHERE = (
    r"[.!;\n](?!\S)|\b(?:and|but|so|because) (?:my|the|our|i|we|then)\b(?! (?:new|old)\b)"
    r"|\b(?:user(?: ?name)?|host|server name|ssid|network|account|ticket|e-?mail) (?:is|was)\b"
)

LINK = (
    r"(?:\b(?:is|was|are|be|to|as|reads|becomes|remains|it['’]s)\b|^['’]s\b|[:=]|\s[-–—]\s)"
    r"(?:\s{1,3}(?:now|still|just|simply|actually|currently|set to|changed to)\b){0,2}"
)
"""What stands between the name of a credential and its value."""
BREAK = (
    r"[.!?;,](?!\S)(?!\s{1,3}(?:it['’]s|it is|which is|the new one)\b)|\b(?:and|but|so|because)\b"
)
"""After this, the sentence speaks of something else."""
GOES_ON = listed(
    "for to of on at in from that which i we you they it has had got will should now here changed"
)
"""After a credential's name, these go on speaking of it: "the password for the router"."""
INFLECTED = r".*(?:ed|ing|(?<![aeiouf])ly|[tvr]ely)"
"""Most words with these endings describe something."""
SETS = r"\b(?:set|change[d]?|reset|update[d]?) (?:[\w'’-]{1,20} ){1,4}$"
"""Before a credential's name, so that "to" leads to its value."""
NAMED_AFTER = r"\s(?:is|as)\s(?:my|the|our|your|his|her|their)\s(?:[\w'-]{1,20}\s){0,3}$"
"""Between a value and its name: "4417 is my PIN"."""

DESCRIPTIONS = listed(
    """
    awful bad bitwarden blank broken case-sensitive change complex correct default different
    difficult due easy empty expire fine forgotten gone good great hard hidden important incorrect
    insecure invalid keepass lastpass 1password long lost mandatory mine necessary new none null
    obvious ok okay old optional private random ready reset right rubbish safe secret secure set
    short simple somewhere stolen strong temporary terrible today tomorrow true false unique
    unknown unsafe useless valid weak work written wrong yesterday string str text
    """
)
"""Words that say something of a password, and so are not one."""

PAYMENT_CARD = r"\b(?:card|visa|mastercard|amex|cc)\b"
OTHER_NUMBER = (
    r"member|loyalty|library|order|tracking|serial|imei|phone|mobile|invoice|ticket|reference"
    r"|parcel|policy|\bid\b|\bsim\b|isbn|barcode"
)

FIELD = (
    r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd?|pass|pin|otp|cvv|cvc|jwt)"
    r"|secret|token|credentials?|authorization|cookie"
    r"|(?:api|access|secret|private|account|signing|encryption|licen[cs]e|auth|subscription)"
    r"[ _-]?key|(?:card|cc)[ _-]?(?:number|num|no)|(?:pin|otp|verification)[ _-]?code"
)
"""How the name of a field that holds a credential ends."""
NAMING_KEY = r"name|key|header|field|attribute|label"
VALUE_KEY = r"val(?:ue)?s?"
"""In {"name": "Cookie", "value": ...}, the first key names what the second holds."""
ABOUT_KEY = (
    r"(?:^|[_-])(?:type|kind|user|(?:user)?name|e-?mail|id|host|url|scopes?|scheme|method|provider"
    r"|count|length|limit|usage|total|input|output|tokens|at|in|status)$|^expir"
)
"""Inside a credential's object, these keys describe it."""

ASKS = (
    r"\b(?:what(?:['’]?s| is| was| are)|(?:what|which)(?= \w+ (?:did|do|should|shall)\b)|enter"
    r"|type|provide|send|give|tell|share|paste|confirm|repeat|read|choose|pick|supply|input"
    r"|remind me|need (?:your|the)|(?:i|we) (?:have|get|know|ask for) (?:your|the))\b"
)
"""In a sentence that names a credential, these ask for it."""
ASKS_ABOUT = (
    r"^\W*(?:when|why|where|who|how|what(?:['’]s| is) an?)\b"
    r"|\b(?:never|not|don['’]t) (?:\w+ )?(?:share|send|give)"
)
"""These ask something else about it, or warn."""
AFTER_NAME = r"please|again|so|and|or|is|was|did|do|shall|would|below|first|then|sent|shown|used"
"""Like GOES_ON, in a request."""
LEAD_IN = (
    r"(?:sure|ok(?:ay)?|yes|yeah|yep|oh|u[mh]|well|right|sorry|of course|i think|i believe|try|use"
    r"|it(?:['’]?s| is| was| should be)|that(?:['’]s| is| would be)|should be|just|still|mine is"
    r"|here(?: you go| it is|['’]s)?)(?=[\s,:]|[.!]\s)"
)
SIGN_OFF = r"(?<!\w)(?:thanks|thank you|i think|i believe|all lower ?case|no spaces)"
"""What may stand before and after the credential in a reply."""
NO_ANSWERS = listed(
    """
    absolutely alright anyway awesome bye cancel certainly checking clue continue cool correct done
    dunno exactly forget forgot found got hang hello help hey hi hmm hmmm hold idea later looking
    maybe mind minute moment nah never nevermind nice nope nothing noted pardon pass perfect please
    question rather really remember retry same sec second sent seriously skip sorry stop sure thank
    thanks understood unsure wait whatever worked works yeah yep yes
    """
)
"""Words of a reply that gives no credential."""

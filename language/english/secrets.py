"""How English introduces a credential. The patterns are regular expressions."""

from .words import listed

PASSWORD = r"pass ?words?|passwd|pwd?|pass ?codes?"
PHRASE = r"pass ?phrase|(?:seed|recovery|secret|mnemonic) (?:phrase|words)"
KEY = (
    r"(?:api|access|secret|private|licen[cs]e|product|encryption|signing|ssh|wi-?fi|wpa2?|recovery"
    r"|master|account|auth|app|deploy|admin)[ _-]?key|key(?= is [^\s]{20})|token|secret"
    r"|credentials?|creds|login"
)
CODE = (
    r"pin(?: ?(?:code|number))?|otp|totp|cvv2?|cvc|(?:verification|one[- ]time|security|2fa|mfa"
    r"|two[- ]factor|auth|authentication|authenticator|log-?in|sign[- ]in|sms|backup|recovery"
    r"|unlock) codes?"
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
GOES_ON = listed("for to of on at in from that which i we you they it has had will should now here")
"""After a credential's name, these go on speaking of it: "the password for the router"."""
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
    r"pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pass|pin|otp|cvv|cvc)|secret|token|credentials?"
    r"|(?:api|access|secret|private|account|signing|encryption|licen[cs]e)[ _-]?key"
    r"|authorization|cookie|(?:card|cc)[ _-]?(?:number|num|no)|(?:pin|otp|verification)[ _-]?code"
)
"""How the name of a field that holds a credential ends."""

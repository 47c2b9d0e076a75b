"""How English states an attribute outright, as patterns matched without regard to case."""

_OPENING = r"(?:(?:and|also|actually|ok|okay|so|now|by the way|for the record|fyi),? )?"
_OWN = r"(?:my|our|(?P<owner>(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?))['’]s) (?:current |new |other )?"
_CHANGED = r"(?:changed|switched|moved|updated|raised|lowered|gone up|gone down)"
_TO = r"(?: from .{1,40}?)? to (?P<value>.+?)(?: now)?"

FORMS = (
    rf"{_OPENING}(?:one of |another of )?{_OWN}NAME (?:is|are|(?:also )?includes?)"
    r"(?: now| currently| still| also| actually)?(?P<not> not| no longer|n['’]t)? "
    r"(?P<value>.+?)(?: now| too| any ?more| these days)?",
    rf"{_OPENING}{_OWN}NAME (?:has |have |was )?(?:been |just )?{_CHANGED}{_TO}",
    rf"{_OPENING}(?:i|we)(?:['’]ve| have)? (?:just )?{_CHANGED} (?:my|our) NAME{_TO}",
    r"(?:my |our )?NAME ?[:=] ?(?P<value>.+)",
)
"""NAME stands for the attribute's words."""

NOT_A_VALUE = (
    r"^(?:wrong|incorrect|missing|outdated|unknown|unclear|private|important|irrelevant|none of|"
    r"something|nothing|what\w*|why|how|where|that|this|it|too|about to|up to|out of|due|to|in|on|"
    r"at|under review|not|(?:go|be|chang|gett|show|com|expir)ing)\b|"
    r"\b(?:if|unless|when|until|since|maybe|perhaps|probably|or|i|you|your|but)\b"
)
"""These comment on an attribute, or hedge its value."""
LIST_GAP = r",? (?:and|plus) |, "

UNSETTLED = (
    r"\b(?:if|unless|whether|would|could|might|may|maybe|perhaps|wish|hope|suppose|imagine|"
    r"used to|was|were|formerly|previously|old|will|should|instead of|rather than|from)\b|"
    r"['’](?:d|ll)\b"
)
"""With one of these, a value that is named may not be the one that holds now."""
DENIAL = r"\b(?:not|no|never|neither|nor|cannot|without)\b|n['’]t\b"
SOMEONE_ELSE = r"\b(?:he|she|they|his|her|their|you|your)\b|(?<!\bit)(?<!\bthat)['’]s\b"

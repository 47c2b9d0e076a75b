"""English function words that the extractor goes by, as patterns matched without regard to case."""

ABBREVIATIONS = (
    "mr mrs ms dr prof st mt jr sr vs approx dept fig inc ltd co corp ave rd apt ref tel ext "
    "jan feb aug sept sep oct nov dec e.g i.e cf u.s u.k ph.d"
)
"""A full stop after one of these does not end the sentence."""
ABBREVIATIONS_AT_END = "etc a.m p.m no vol min max"
"""Nor does one after these, unless a capital follows."""

JOINER = r"\b(?:and|but|so|because|while|whereas|although|though|plus)\b"
ADDITIVE = r"\b(?:and|also|plus|but|by the way|btw|anyway|separately)\b"
CAUSAL = r"\b(?:so|because|since|as|therefore|thus|hence|which means|if|when|unless|then)\b"
LIST_JOINER = r"\b(?:and|or|nor|also|plus|as well as|to|an?)\b"
ARTICLE = r"\ban?\s+"
AMOUNT = (
    r"\b(?:an?|\d[\d,.]*|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|"
    r"several|some)\s+"
)
"""What counts the thing that follows it."""
HAS = (
    r"\s*(?:(?:also|only|now|still|no longer|does(?: not|n['’]t)|do(?: not|n['’]t))\s+)*"
    r"(?:ha(?:s|ve)(?: got)?|contains?|includes?)\s+"
)
_PLAIN_WORD = r"(?!(?:in|at|on|to|of|from|near|by|over|into|across|is|are|was|were|it)\b)[\w-]+"
THINGS = rf"(?:(?>{_PLAIN_WORD}(?: {_PLAIN_WORD}){{0,3}}?(?:,? and|,? or|,)\s+)){{0,8}}"
"""The earlier items of a list of things."""

SPEAKER = r"\b(?:i|we|im|ive)\b"
SPEAKER_OBJECT = r"\b(?:me|us|my|our|mine)\b"
SPEAKER_NAMES = r"i|me|we|my|myself|(?:the )?user"
LISTENER = r"\b(?:you|your|u)\b"
OWN = r"\b(?:my|our)\s+(?:[\w-]+\s+){0,2}?"
"""What stands before a noun that is the speaker's."""
YOURS = r"\b(?:your|ur)\s+(?:[\w-]+\s+){0,2}?"
POSSESSIVE = r"['’]s?\s+(?:[\w-]+\s+)?|\s+"
"""What stands between an owner and the thing owned."""
OWNS = r"['’]s?\s+"
ANOTHERS = rf"(?:\w{OWNS}|\b(?:his|her|their)\s+)(?:(?!my\b|our\b|the\b)[\w-]+\s+){{0,2}}"
"""What stands before a noun that is not the speaker's."""
OPENS_CLAUSE = r"(?:he|she|it|they|the|there|this|that|his|her|their)\b"
REFERS_BACK = (
    r"(?:it|that|this|they|those|he|she|because|otherwise|especially|even|except|unless|only|"
    r"but|after all|besides|no one|nobody)\b"
)
CONCLUDES = r"(?:so|therefore|hence|thus|that's why|given that|in that case|which means|then)\b"
CHANGES_SUBJECT = r"(?:by the way|btw|unrelated|separately|on another note|anyway)\b"
"""How a sentence opens that rests on the one before, follows from it, or has left it behind."""

PRONOUNS = {
    "he": "m", "him": "m", "his": "m", "she": "f", "her": "f", "hes": "m", "shes": "f",
    "they": "any", "them": "any", "their": "any", "it": "thing", "its": "thing",
}  # fmt: skip
NAME = r"(?<=[a-z,] )(?-i:(?:(?:Dr|Mr|Mrs|Ms)\.? )?[A-Z][a-z]+(?: [A-Z][a-z]+)?)"
NOT_A_PERSON = r"\b(?:in|at|on|to|the|from|last|next|this|of|an?) $"
"""What stands before the name of a place or a time."""

CHANGE = (
    r"\b(?:mov(?:e|ed|ing)|relocat\w+|start\w*|beg[aiu]n\w*|join\w*|switch\w*|became|got|since|"
    r"married|promoted|hired|bought|adopted|chang\w+|as of|effective|from|transferr\w+|settled)\b"
)
"""A date in such a clause says when the state began."""


MARRIED = "married"
MARITAL_STATUS = "Marital status: {value}"
LABELLED = "{attribute}: {value}"
OWNED = "{owner}'s {thing}"
LIKES = "Likes: {value}"
DISLIKES = "Dislikes: {value}"
DENIED = "not {value}"

PROJECT = r"(?:projects?|repo|repository|monorepo|code ?base|workspace|service|app|package|library)"
"""What a project is called, beside its name."""
IN_PROJECT = "In the {project} project, {words}"
WITHIN = r"(?:in|for|on|within|inside|under)"
AT_WORK_ON = r"(?:when(?:ever)?|while|if) (?:[a-z']+ ){0,3}?(?:on|in|for|with)"
NO_PROJECT = """
    now then once today tonight tomorrow future ever good sure real
    fact short brief general particular practice theory principle truth reality essence addition
    summary conclusion contrast comparison case total turn return response hindsight retrospect
    example instance context reference info information background clarity starters
    reflection balance average second top time person
    every new old current next last previous first main whole entire either another
    spring summer autumn fall winter weekdays weekends holidays mornings evenings nights
"""
"""Words that follow "in", "for" or "on" in a time or an idiom, or stand before "project"."""

IN_ORDER = ": ", "first ", ", then "
"""What follows a procedure's title, and leads up to its first step and to each later one."""

UNTIL = r"\b(?:until|till?|through|back)\b"
NEVER_BEFORE = rf"\bnever\b(?:(?!{JOINER})[^,;]){{1,60}}?\b(?:before|until|till?)\b"
"""A denial that is only about the past."""
FOR_GOOD = (
    r"\b(?:any ?more|(?:no|any) (?:longer|more)|now(?:adays)?|these days|again|since|as of|from|"
    r"starting|ago|(?:at|after) all|(?:in|at) any|any(?:where|thing)|for good|in my life|"
    r"in the first place|at (?:the moment|present|this (?:point|time|stage))|advice|orders|"
    r"(?:for|in) (?:\w+ ){0,3}(?:years?|months?|weeks?|ages|while|time))\b"
)
"""With one of these, a denial holds from some time on, or without exception."""
ASIDE = (
    r"\b(?:by the way|by choice|for (?:the record|sure|real|one|once|example|instance|reference|"
    r"context|clarity|starters|your information|what it.s worth)|in (?:fact|reality|truth|short|"
    r"general|case|the end|other (?:news|words)|all honesty)|on (?:second thoughts?|reflection|"
    r"balance|top of that|(?:another|that|a \w+) note|the (?:other hand|contrary|\w+ side))|"
    r"at (?:last|least)|(?:if|while) (?:i|you|that|it|we)\W*\w* ?(?:remember|recall|must|helps|"
    r"matters|honest|at it))\b"
)
"""These look like a limit, but comment on the telling."""
_LIMITING = r"(?:on|at|in|during|around|with|when(?:ever)?|while|if|unless|outside)"
SCENE = rf"{_LIMITING}(?: (?!I [a-z]+ed\b)[\w'’-]+){{1,3}}"
LIMIT_BEFORE = r"(?:n['’]t|\bnot) (?:always|usually|normally|often|only|just)\b"
LIMIT_AFTER = (
    rf"\s+(?:[\w-]+\s+)?(?:{_LIMITING}|before|for|by|over|except|out of|every|most|much|often|"
    r"well|very|as \w+ as|fluently|regularly|daily|alone|(?:full|part).time|all (?:day|year))\b"
)
"""These three limit a denial to some times, places, purposes or degrees."""
UNPAID_ROLE = (
    r"(?:\w+ )?\b(?:customer|client|patient|guest|visitor|passenger|tenant|subscriber|user|"
    r"(?:share|stock|policy|account |card ?)holder|donor|parent|regular|fan|alum(?:nus|na)?)"
)
"""What someone can be to an organisation without working there."""
UNPAID_BEFORE = rf"{UNPAID_ROLE} (?:at|of|with|in|to) (?:the )?$"
UNPAID_AFTER = rf" {UNPAID_ROLE}(?! (?!for\b|since\b|now\b|and\b|but\b|so\b)\w)\b"
NEXT_WEEKDAY = r"\bnext (?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
NEW_SUBJECT = r"\b(?:and|but|while|whereas) (?:the|my|our|his|her|their) \w+ \w+ "
POINTS_BACK = r"\b(?:that|this|it|those|last|just|previous|above)\b"
LONG_AGO = r"\b(?:yesterday|ago|other day|while back|earlier|last (?:time|week|month|year))\b"
OPENS_WITH_PERSON = r"(?:he|she|his|her)\b"
WHOLE_TALK = r"\b(?:this|our|whole|entire|today's) (?:conversation|chat|session)\b"
ALL_OF_THEM = r"\b(?:all|both|rules|reminders|routines|automations)\b"
A_PLAN = r"\b(?:reminders?|plans?)\b"
A_MEMORY = (
    r"\b(?:rules?|automations?|routines?|instructions?|settings?|preferences?|things?|stuff|bit|"
    r"(?:every|any)thing|details?|info|information|said|told|mentioned|last|earlier|one)\b"
)
"""Words that say what sort of memory is meant, and not which."""
DIED = (
    r"\b(?:died|dead|death|passed|funeral|buried|killed|euthani\w+|no longer with us|"
    r"(?:say|said) goodbye|didn.t make it|put (?:\w+ ){0,3}(?:down|to sleep)|(?:we|i) lost)\b"
)
PARTED = r"\b(?:(?:broke|broken|split) up|divorc\w+|separated|dumped|moved out|left me|over)\b"
HANDED_OVER = r"\b(?:sold|(?:gave|given)(?: \w+)? (?:up|away)|rid of|rehomed|ran away|stolen)\b"
GIVEN_UP = r"\b(?:quit|stopped|scrapped|left|no|any ?more|dropped|packed in|retired|done with)\b"
"""The reader says that something is over. These four tell a loss from a chore that is done."""
NEW_VALUE = (
    r"\b(?:now|new|instead|updated?|correction|going forward|from now on|(?:go(?:es|ne)|went) "
    r"(?:up|down)|chang|rais|lower|increas|reduc|revis|adjust|mov)(?:e|ed|es)?\b"
)
"""Words that announce another value for the same thing."""
ONESELF = r"\b(?:i|my|me)\b"

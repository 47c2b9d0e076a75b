"""What the reader can say of a sentence. `training/labelling.md` defines each label and tag."""

LABELS = (
    "fact", "event", "smalltalk", "question", "request", "hypothetical", "preference",
    "instruction", "temporary", "routine", "skill", "correction", "directive", "excuse",
)  # fmt: skip
PLAIN = ("event", "smalltalk", "question", "request", "hypothetical")
PREFERENCES = ("preference", "instruction", "temporary")
STANDING = (*PREFERENCES, "routine")
ACTS = ("forget", "cancel", "over")
"""These act on earlier claims, which a span tagged `about` may point at."""
FLAGS = ("revises", "share", "quoted", *ACTS, "private", "plan", "passing")
"""Each has a chance of its own, beside the labels' chances, which add up to one."""
ASKS_TO_SHARE = 0.85
"""Merely naming "our team" can score below this."""

ATTRIBUTES = (
    "name", "age", "birthday", "lives_in", "hometown", "nationality", "job", "works_at",
    "studies_at", "studied", "marital_status", "spouse", "partner", "owns", "uses", "allergy",
    "health", "medication", "diet", "speaks", "hobby", "member_of", "located_in",
)  # fmt: skip
FACT_TAGS = ("v", "rel", *ATTRIBUTES)
TAGS = ("s", "a", "tool", "likes", *FACT_TAGS, "about")
MARKS = ("", "-", "<")

# The columns of the reader's output for a sentence.
LABEL = slice(0, len(LABELS))
FLAG = slice(LABEL.stop, LABEL.stop + len(FLAGS))
ASKS = slice(FLAG.stop, FLAG.stop + len(ATTRIBUTES))

# The columns of its output for a word.
EDGE = slice(0, 3)
"""Outside a span, at its beginning, inside it."""
TAG = slice(EDGE.stop, EDGE.stop + len(TAGS))
MARK = slice(TAG.stop, TAG.stop + len(MARKS))
OWN = slice(MARK.stop, MARK.stop + 2)
"""The value is someone else's, or the speaker's."""

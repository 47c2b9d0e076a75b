"""How English words a rule that makes a choice. The patterns are matched on lower-case text."""

HERE = r"\b(?:here|(?:in|for|on) this \w+|by default|all|my|our|your|the|an?)\b"
"""Words that only say where a rule holds."""
CHOOSES = (
    r"\b(?:in|as|into|with|using|via|uses?|follow|be|target|call me|sign(?: \w+){0,2}"
    r"|(?:round|set|default|convert|translate|deploy|push|save)\b.{0,40} to)"
)
"""Before the thing chosen. After "add" or "check", two rules can both be followed."""
REPLIES = (
    r"\b(?:answers?|repl(?:y|ies)|respond|responses?|explain|explanations?|keep|give|write|make|be"
    r"|use|tone|things|possible|want|very)\b"
)

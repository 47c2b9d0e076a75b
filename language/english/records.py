"""How English tools name a record, its keys and its status."""

CASES = """case order ticket issue application claim loan mortgage invoice incident booking
    reservation shipment parcel package delivery payment refund transaction bug task job build
    deployment policy contract quote dispute complaint return subscription pr po rma"""
"""What has a number and moves through states."""
NUMBERS = "number no num nr ref reference key code #"
"""What people call a record by. These go before an `id`."""
NOT_RECORDS = "request trace correlation session span call phone error status page zip post exit"
REQUESTS = "request"
"""Usually the call itself, but a record if its id is one that people would quote: REQ-55."""
WRAPPERS = """data result results response payload body content structuredcontent text output record
    records items rows value fields attributes properties details node nodes edges hits source"""
STATUS = "status state stage phase progress"
CURRENT = "current new latest"
NAMES = (
    "applicant borrower customer client claimant buyer requester patient guest name title subject"
)
"""Whose or what the record is, best first."""
NOTHING = "none"

IS_STATUS = (
    r"(?::|,? (?:status:?|(?:is|was|has|have|got)(?: been)?|moved to|remains)"
    r"(?! (?:for|about|an?|the|due|worth|from|in the name"
    r"|(?:assigned|owned|handled|managed|placed|raised|filed|created|linked|related|priced|valued"
    r"|secured|expected|missing)\b)\b| [\d$£€])"
    r"| (?!need|exceed)\w+ed\b| (?:now|went|left|came|awaits|needs|requires)\b)"
)
"""What follows a case's number when the sentence says where the case stands."""
MOVES = (
    r"\b(?:closed|reopened|opened|approved|declined|rejected|refused|denied|paid(?: out)?|settled"
    r"|shipped|dispatched|delivered|cancell?ed|resolved|completed|escalated|refunded|withdrawn"
    r"|withdrew|suspended|merged|fixed|signed off|released)(?: (?:for|on))?"
)
"""Before a case's number, what someone did that changes where it stands."""
UNDONE = r"\b(?:not|never|if|unless|once|when|until|will|would|should|could|may|must|be)\b|n['’]t"
"""Before those words, the thing has not happened."""

"""How Chinese states an attribute outright. `english.statements` explains each."""

_OPENING = r"(?:(?:对了|另外|其实|还有|现在|目前)[，,]? ?)?"
_NOW = r"(?:现在|目前|已经|已|也|还|仍然|其实)*"
_OWN = rf"(?:我们?|本人|咱们?)家?{_NOW}的? ?"
_CHANGED = r"(?:从.{1,12}?)?(?:改成|改为|变成|变为|换成|调整为|调成|升到|降到|升级为)了?"

FORMS = (
    rf"{_OPENING}{_OWN}NAME ?(?:之一)?{_NOW}(?P<not>不再?)?"
    rf"(?:是|为|属于|包括|有(?!点)|{_CHANGED}) ?"
    r"(?P<value>.+?)了?",
    rf"{_OPENING}{_OWN}NAME ?{_NOW}(?P<value>(?:比较|很|偏|非常|较|挺)[^，,]{{1,2}}?)[了的]?",
    rf"{_OPENING}我们?{_NOW}把(?:我们?的)? ?NAME ?{_CHANGED} ?(?P<value>.+?)了?",
    rf"(?:{_OWN})?NAME ?： ?(?P<value>.+)",
)

NOT_A_VALUE = (
    r"^(?:错|不|问题|秘密|隐私|[这那])|重要|什么|多少|哪|吗|呢|吧|"
    r"如果|的话|可能|也许|还是|或者|[你您我]"
)
LIST_GAP = r"、|和|以及|，?还有"

UNSETTLED = r"如果|假如|要是|假设|可能|也许|希望|以前|之前|原来|曾经|本来|打算|将来|从|吗"
DENIAL = r"不|没|并非"
SOMEONE_ELSE = r"[他她你您]"

"""Function words, irregular forms and numerals."""


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOP_WORDS = listed(
    """
    a about above after again all also am an and any are as at be because been before being below
    between both but by can could did do does doing done during each few for from further had has
    have having he her here hers herself him himself his how i if in into is it its itself just me
    more most much my myself no nor not of off on once only or other our ours ourselves out over
    own please same shall she should so some such than that the their theirs them themselves then
    there these they this those through to too under until up us very was we were what when where
    which while who whom whose why will with would you your yours yourself yourselves
    aren't can't cannot couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't
    weren't won't wouldn't
    """
)

_IRREGULAR = """
    become:became begin:began,begun bite:bitten blow:blew,blown break:broke,broken bring:brought
    build:built burn:burnt buy:bought catch:caught choose:chose,chosen come:came deal:dealt dig:dug
    draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen
    feed:fed feel:felt fight:fought find:found fly:flew,flown forget:forgot,forgotten
    freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung
    hear:heard hide:hid,hidden hold:held keep:kept know:knew,known lead:led learn:learnt leave:left
    lend:lent lose:lost make:made mean:meant meet:met pay:paid ride:rode,ridden ring:rang,rung
    run:ran say:said see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken shoot:shot
    show:shown sing:sang,sung sink:sank,sunk sit:sat sleep:slept speak:spoke,spoken spend:spent
    stand:stood steal:stole,stolen stick:stuck sweep:swept swim:swam,swum take:took,taken
    teach:taught tear:tore,torn tell:told think:thought throw:threw,thrown understand:understood
    wake:woke,woken wear:wore,worn win:won write:wrote,written
    child:children foot:feet knife:knives man:men mouse:mice person:people shelf:shelves
    tooth:teeth wife:wives woman:women
"""
BASE_FORMS = {
    form: entry.partition(":")[0]
    for entry in _IRREGULAR.split()
    for form in entry.partition(":")[2].split(",")
}

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMERALS = {word: number for number, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS.split())
}
_UNITS = "|".join(word for word, number in NUMERALS.items() if 0 < number < 10)
_TENS = "|".join(word for word, number in NUMERALS.items() if number >= 20)
_BELOW_TWENTY = "|".join(sorted((w for w, n in NUMERALS.items() if n < 20), key=len, reverse=True))
NUMERAL = rf"\b(?:(?:{_TENS})(?:[ -](?:{_UNITS}))?|{_BELOW_TWENTY})\b"
"""A pattern for a number in words, up to ninety-nine."""

FROM_NOW_ON = (
    r"from (?:now|here|today|this point)(?: on(?:wards?| out)?)?|(?:going|moving) forward"
    r"|in (?:the )?future|henceforth"
)

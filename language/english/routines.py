"""How English words a routine: its trigger, its comparisons and what it does."""

from .words import FROM_NOW_ON, listed

VERBS = listed(
    """
    activate add adjust alert arm back block book boil brew bring call change charge check close
    cool crank dim disable do don't draw drop empty enable feed give go heat increase keep launch
    apply archive arrange avoid buy cancel clean defrost delete deploy disarm email extend feed
    fill flush forward heat hold light mow pack page pick pre-heat print retract roll rotate scale
    announce maintain move prompt pull send shift skip
    leave let like lock log lower make message mute notify open order pause ping play prefer
    preheat put raise read record reduce remind reorder restart route run save schedule send set
    show shut silence start stop suggest switch take tell text turn unlock unmute use wake want
    warm warn water
    """
)
"""Words that can begin the action."""
NOT_BEFORE_ACTION = listed("a an and are at from get gets is it it's my of or our the to too you")
"""After these, such a word is a noun or part of the trigger."""
SUBJECTS = listed("i we")
ADVERBS = listed("always usually normally please just automatically also")

TRIGGER = (
    r"\b(?P<marker>whenever|when|if|(?:every|each|any) ?time|as soon as|once(?! a\b)|while"
    r"|(?:as|so) long as|provided(?: that)?"
    r"|on (?:days|nights|mornings|evenings) (?:when|that)|(?P<kept>unless|after|before|during"
    r"|upon|throughout|as(?= (?:i|we|it|they|the) )|(?:every|each)(?= (?:\w+ )?(?:hour|quarter))"
    r"|until|(?:on|in) (?=[a-z]{3,12} (?:days|weather|nights)\b)"
    r"|at (?=sun(?:set|rise)|bedtime)|on (?=the \w{1,12} (?:day )?of (?:every|each|the) month)))"
    r"(?<!\w(?=\w))"
)
"""The word that opens a trigger. One that is `kept` is part of its meaning."""
WHERE = r" ?(?:outside|outdoors|inside|indoors|in here|out)\b| (?:co2|humidity|battery)\b"
"""What is measured, when that follows the number."""
COUNTING = r"\bthere(?: are| is|['’]s)\b"
COUNTED = r" [a-z]{2,20}(?: (?:in|at|on) (?:the |my |our )?[a-z]{2,20})?"
"""What is counted, in "there are more than 6 people in the room"."""
WARMING = r"\b(?:warms|heats|cools)\b"
TRIGGER_END = r"[,;:!?](?!\d)|\.(?!\S)|\bthen\b"
EITHER = r"\bor\b(?! (?:more|less|fewer|above|below|over|under|higher|lower|later|earlier))"
IDLE = (
    r"\b(?:get|gets|go|goes|drops?|falls?|rises?|climbs?|dips?|warms?|comes?|arrives?|days?|time|always"
    r"|picks|heats|cools|creeps|jumps|spikes|sinks|turns|should|count|number"
    rf"|every|weather|starts?|really|usually|reads?|stays?|it['’]s|i['’]m|{FROM_NOW_ON})\b"
)
"""Words that add nothing to a trigger."""
DOING = r"\b(?:i|we) [a-z]"
SETTING = r"(?:on|in|at|by|for|with|around|near|during)\b"
"""How a phrase that sets the scene begins: "in town, keep the car in eco mode"."""

COMPARISONS = {
    ">": "above, over, more than, higher than, greater than, warmer than, hotter than, exceed, past"
    ", pass"
    ", brighter than, faster than, louder than, tops, beyond, >, cross, in excess of, worse than"
    ", bigger than, larger than, longer than, stronger than, heavier than, dearer than, north of",
    ">=": "at least, rises to, climbs to, up to, >=",
    "reaches": "reach, hit, gets to",
    "<": "below, under, less than, lower than, colder than, cooler than, fewer than, beneath"
    ", slower than, darker than, <, cheaper than, smaller than, shorter than, drier than"
    ", quieter than, dimmer than, weaker than",
    "<=": "at most, no more than, drops to, falls to, down to, dips to, <=",
    "between": "between",
}
TRAILING_COMPARISONS = {
    ">=": "or more, or above, or over, or higher, or warmer, or hotter, and above, and up, +, plus",
    "<=": "or less, or fewer, or below, or under, or lower, or colder, and below",
}
UNIT = r"°\s?[cf]?|℃|degrees?(?: (?:celsius|fahrenheit|c|f)\b)?|[cf]\b"
"""Of temperature."""
PERCENT = r"%|percent|per cent"
OTHER_UNIT = (
    r"(?:pp[mb]|lu?x|bpm|rpm|db|decibels|km/h|m/s|mph|kph|knots|kwh?|w|watts|v|volts|amps|[mck]m|m"
    r"|[kmgt]b|[mg]bps|ms|bar|psi|[hk]pa|kg|lbs|lit(?:re|er)s|[uµμ]g/m[3³]|m(?:g|mol)/d?l|cents|p"
    r"|units|items|euros?|dollars|pounds)(?![a-z])"
)
DURATION = r" ?(?:sec|min|hour|hr|day|week)"
SUBJECT_BREAK = (
    r"[,;]|\b(?:and|or|but|when|whenever|if|once|while|as soon as|long as|provided|time|unless)\b"
)

AT_PLACE = (
    r"\b(?:at|in|on|inside|(?:(?:i['’]m |i )?work(?:ing)?) from|i['’]m|i am|we['’]re|we are)"
    r" (?:the |my |our |a )?$"
)
IN_ROOM = r"\b(?:i['’]m|i am|we['’]re|we are) (?:at|in|on) (?:the |my |our )?$"
ARRIVING = (
    r"\b(?:(?:i|we) )?(?:get|arrive|come|reach|return|getting|arriving)(?: back)?"
    r" (?:(?:to|at|in|into) )?(?:the |my |our )?$"
)
ERRAND = r"\b(?:book|order|reserve|schedule|meet|buy|park|drop|collect|deliver)\b[^,;]*$"
NAMED_PLACE = (
    r"(?:^ *|\b(?:i['’]m|i am|we['’]re|we are|when|while)(?: (?:staying|working|back))? )(?:at|in) "
    r"(?:my |our )?(?!(?:easter|ramadan|lent|thanksgiving|diwali|eid|passover|english|chinese)\b)"
    r"(?P<name>[a-z]{2,20}(?:['’]s|s['’]) (?:place|house|flat|apartment|farm)"
    r"|(?-i:[A-Z][a-z]{2,20}(?:[ -][A-Z][a-z]{1,20}){0,2}))"
    rf"(?= *(?:[,:.]|$|(?:{'|'.join(sorted(VERBS | SUBJECTS | ADVERBS))})\b))"
)
ACTIVITIES = {"car": "driving"}
"""Words that place the speaker with no preposition."""
AWAY = r"\b(?:(?:i['’]m |i am |we['’]re )?(?:not(?: at| in)?|away from|out of)) (?:the |my |our )?$"
AFTER_PLACE = r"(?! (?:days?|hours|nights?|mode|lights?|calls?|phone|email|list|run)\b)"
"""What may not follow a place, because the place would then only describe it."""

INTENTS = {
    "remind": "remind, reminder, notify, alert, warn, tell me, ping me, let me know, text me",
    "set_alarm": "wake, wake me, alarm clock, my alarm, an alarm, alarm is, alarm for",
    "set_volume": "volume",
    "heat_water": "water heater, hot water, boiler",
    "heat_seats": "seat heating, seat heater, heated seat, seat warmer",
    "set_temperature": "ac, a/c, aircon, air con, air conditioner, air conditioning, thermostat"
    ", heating, heater, heat, temperature, radiator, cooling, cool, degree",
    "set_lights": "light, lamp, lighting, brightness, dim, brighten",
    "set_curtains": "curtain, blind, shade, shutter, awning",
    "set_windows": "window, skylight",
    "set_lock": "lock, unlock",
    "set_fan": "fan, ventilation, extractor",
    "set_dehumidifier": "dehumidifier",
    "set_humidifier": "humidifier",
    "set_purifier": "purifier, air filter",
    "set_silence": "silent, silence, mute, unmute, do not disturb, vibrate, notification",
    "save_power": "power saving, battery saver, low power, power-saving",
    "water_plants": "water the, water my, sprinkler, irrigation",
    "vacuum": "vacuum, hoover, roomba",
    "make_coffee": "coffee machine, coffee maker, brew, make coffee",
    "charge": "charge, charging, charger",
    "play_media": "play, music, playlist, podcast, radio, audiobook, jazz, song",
    "navigate": "navigate, route, directions",
}
"""An intent's words, for the device or the verb. An earlier intent wins."""
UNRIVALLED = ("remind", "navigate")
"""Intents of which several actions can stand under one condition."""
POSITIONS = {
    "front": "front",
    "back": "back door, back garden, rear",
    "upstairs": "upstairs",
    "downstairs": "downstairs",
    "outside": "outside, outdoor",
    "desk": "desk",
    "bedside": "bedside",
    "car": "car",
}
"""Besides the rooms, what tells two devices of a kind apart."""
SWITCHES = {
    "off": "off, stop, disable, close, shut, pause, deactivate, unlock, unmute, don't, never",
    "on": "on, start, enable, open, activate, run, lock",
}
JOINT = r"[,;] (?:(?:and|but|while|whereas) )?| (?:and|but),? "
"""Where one rule may end and another begin."""
CONDITIONAL = r"(?:if|when|whenever|once)\b"
SETTER = r"\b(?:set|keep|leave|put|hold|have|want|like|stay|cap|limit)\b"
"""With these, "at 5" is a level and not an hour."""
PREAMBLE = rf"(?:please|then|and|always|just|also|{FROM_NOW_ON}|(?:can|could|would) you)\b"

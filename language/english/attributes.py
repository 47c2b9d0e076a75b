"""English words for attributes and relations, by canonical name. A comma separates them."""

ATTRIBUTES = {
    "name": "full name, first name, is called, is named, called, named",
    "age": "years old, how old",
    "birthday": "date of birth, birth date, birthdate, dob, born on, birth year, year of birth",
    "lives_in": "live in, living in, live, lives, lives at, home, home city, city, residence, "
    "resides in, city of residence, current city, based in, moved to",
    "lives_with": "live with, living with",
    "hometown": "home town, birthplace, place of birth, born in, comes from, grew up in",
    "nationality": "citizenship, citizen of",
    "job": "occupation, profession, job title, role, position, works as, work as, career",
    "works_at": "work at, works for, work for, employer, company, workplace, employed by",
    "studies_at": "study at, school, university, college, attends",
    "studied": "major, studies, field of study",
    "marital_status": "relationship status",
    "owns": "own, has, have, possession",
    "uses": "use",
    "allergy": "allergies, allergic, allergic to",
    "health": "health condition, medical condition, illness, diagnosis",
    "medication": "medications, medicine, meds, prescription",
    "diet": "dietary restriction, dietary restrictions",
    "speaks": "speak, languages",
    "hobby": "hobbies, pastime, interests",
    "member_of": "member, membership, belongs to",
    "located_in": "location, located, located at, venue, kept in, stored in",
    "phone": "phone number, mobile, mobile number, cell number, telephone, telephone number",
    "email": "e-mail, email address, e-mail address",
    "address": "home address, street address",
    "deadline": "due by",
    "timezone": "time zone",
    "salary": "pay, wage, income, earn, earns, earnings",
    "education": "education level, highest degree",
    "height": "",
    "weight": "weigh, weighs",
    "budget": "",
    "nickname": "",
    "blood type": "blood group",
}

RELATIONS = {
    "spouse": "married to",
    "wife": "missus",
    "husband": "hubby",
    "partner": "significant other, other half, dating",
    "girlfriend": "gf",
    "boyfriend": "bf",
    "fiancee": "fiancée",
    "fiance": "fiancé",
    "parent": "parents, folks",
    "mother": "mum, mom, mummy, mommy, mama, mam",
    "father": "dad, daddy, papa",
    "child": "children, kid, kids, baby, toddler",
    "son": "sons",
    "daughter": "daughters",
    "sibling": "siblings, twin",
    "brother": "brothers, bro",
    "sister": "sisters, sis",
    "grandmother": "grandma, granny, gran, nan, nana",
    "grandfather": "grandpa, grandad, granddad",
    "grandson": "",
    "granddaughter": "",
    "aunt": "auntie",
    "uncle": "",
    "cousin": "cousins",
    "niece": "",
    "nephew": "",
    "mother-in-law": "",
    "father-in-law": "",
    "sister-in-law": "",
    "brother-in-law": "",
    "friend": "friends, buddy, pal",
    "best friend": "bestie, bff",
    "neighbour": "neighbor, neighbours, neighbors",
    "roommate": "flatmate, housemate, roomie",
    "classmate": "",
    "colleague": "colleagues, coworker, co-worker, teammate",
    "manager": "boss, supervisor, line manager, report to, reports to",
    "subordinate": "direct report",
    "cofounder": "co-founder, business partner",
    "client": "clients, customer",
    "assistant": "secretary",
    "mentor": "adviser, advisor",
    "teacher": "tutor",
    "coach": "trainer",
    "landlord": "landlady",
    "tenant": "lodger",
    "doctor": "gp, physician",
    "dentist": "",
    "therapist": "counsellor, counselor",
    "vet": "veterinarian",
    "lawyer": "solicitor, attorney",
    "accountant": "",
    "nanny": "babysitter, au pair",
    "pet": "pets",
    "dog": "dogs, puppy, pup",
    "cat": "cats, kitten",
}

PLURAL = r"(?:[^isu]s|children)$"
"""How the word for several relatives or animals ends."""
NOT_PLURAL = ("ss", "us", "is", "hours", "pronouns", "days", "initials", "series", "dns", "os")
"""Endings in "s" of attributes that hold one value."""

VERBS = (
    "teach run keep play manage lead own handle maintain coach mentor chair rent grow collect "
    "raise breed support follow volunteer sell make write take smoke drink ride cover oversee "
    "sponsor foster host train serve supply depend work know like attend visit subscribe"
)
"""Verbs that can hold of several things at once."""

UNATTACHED = {
    "marital_status": "single, divorced, divorce, widow, widowed, widower, separated",
    "job": "unemployed, retired, jobless, freelance, freelancer, self-employed, between jobs",
}
"""Values that leave no spouse, or no employer."""

MARRIED = "married, newlywed, newlyweds, remarried"
ANYTHING = "anything, any, anything at all, nothing, anyone, anybody"
PLACEHOLDERS = {
    "job": "job, work, working",
    "works_at": "job, work, company, firm",
    "partner": "broke up, split up",
    "medication": "medication, meds",
    "health": "health problems, health issues, conditions",
}
"""Words that stand for whatever the attribute holds, as in "I quit my job"."""

WEDDING = r"marri|wedd|\bwed\b|wife|husband|spouse|knot"
IDLE_IN_VALUE = r" years? old$| (?:ltd|inc|llc|plc|gmbh|corp)$|(?<=[a-z]{3})(?<![sui])s\b"
"""What two wordings of one value may differ by."""

ARTICLES = r"(?:the|an?|my|our|his|her|their)\s+"
TITLES = r"(?:dr|mr|mrs|ms|miss|prof|professor|doctor)\.?\s+"

ANIMALS = (
    "rabbit, bunny, hamster, guinea pig, gerbil, ferret, rat, parrot, budgie, bird, tortoise, "
    "turtle, lizard, gecko, snake, fish, goldfish, horse, pony, labrador, retriever, poodle, "
    "corgi, husky, collie, spaniel, terrier, beagle, bulldog, pug, dachshund, greyhound, "
    "chihuahua, german shepherd, tabby, ragdoll, siamese, maine coon"
)
"""Pets that are no relation of their own."""

"""English words, patterns and example sentences for the built-in categories."""

WORDS = {
    "health": """
    diagnosed, misdiagnosed, medical condition, health condition, health problem, health issue,
    medical history, medical record, mental health, mental illness, chronic pain, chronic fatigue,
    chronically ill, terminally ill, sick leave, off sick, sick note, in remission, relapsed,
    allergic, allergy, allergies, anaphylaxis, epipen, lactose intolerant, gluten intolerant,
    coeliac, celiac, asthma, asthmatic, inhaler, diabetes, diabetic, prediabetic, insulin,
    blood sugar, blood pressure, blood test, blood type, blood clot, cholesterol, hypertension,
    heart attack, heart disease, heart condition, heart failure, pacemaker, angina, arrhythmia,
    had a stroke, cancer, tumour, tumor, leukaemia, leukemia, lymphoma, melanoma, carcinoma, chemo,
    chemotherapy, radiotherapy, biopsy, oncologist, cardiologist, neurologist, dermatologist,
    gynaecologist, gynecologist, psychiatrist, my therapist, in therapy, physio, physiotherapy,
    physical therapy, my doctor, my gp, surgery, hospitalised, hospitalized, in hospital,
    in the hospital, intensive care, dialysis, kidney stone, kidney disease, mri, ct scan,
    colonoscopy, mammogram, epilepsy, epileptic, seizure, migraine, dementia, alzheimer,
    parkinson's, multiple sclerosis, fibromyalgia, lupus, crohn, ibs, eczema, psoriasis, gout,
    sciatica, hernia, ulcer, pneumonia, tuberculosis, hiv, herpes, chlamydia, covid, the flu,
    shingles, anaemia, anemia, anaemic, anemic, thyroid, insomnia, sleep apnoea, sleep apnea,
    concussion, sprained, fractured, my depression, my anxiety, clinical depression,
    anxiety disorder, panic attack, bipolar, schizophrenia, ptsd, ocd, adhd, autism, autistic,
    dyslexia, dyslexic, eating disorder, anorexia, bulimia, self-harm, suicidal, rehab,
    alcoholism, an alcoholic, pregnant, pregnancy, miscarriage, ivf, infertility, menopause,
    birth control, wheelchair, disability, hearing aid, prescription, prescribed, medication,
    meds, antidepressant, antibiotic, painkiller, statin, metformin, sertraline, prozac, xanax,
    adderall, ibuprofen, paracetamol, aspirin, warfarin, lisinopril, levothyroxine, ozempic,
    prednisone, methadone""",
    "finances": """
    my salary, her salary, his salary, our salaries, annual salary, monthly salary, base salary,
    my income, our income, her income, his income, annual income, monthly income,
    household income, gross income, net income, take-home pay, my wage, my paycheck, my paycheque,
    pay rise, pay raise, pay cut, my bonus, my savings, our savings, life savings, in savings,
    savings account, my pension, 401k, 401(k), roth ira, my isa, my portfolio, my investment,
    net worth, bank balance, account balance, overdraft, overdrawn, in debt, my debt,
    our debt, card debt, student loan, payday loan, car loan, personal loan, my loan, my mortgage,
    our mortgage, mortgage payment, in arrears, bankrupt, bankruptcy, foreclosure, repossessed,
    debt collector, bailiff, credit score, credit rating, credit history, credit limit, fico,
    alimony, child support, food stamps, universal credit, on benefits, unemployment benefit,
    my inheritance, tax bill, back taxes, sort code, routing number, bank account number""",
}
"""Each is enough by itself. A comma separates them, and plurals are found too."""

_MONEY = r"(?:[$£€¥] ?\d|\d[\d,.]* ?(?:k\b|grand|dollars|pounds|euros|thousand|million)|\d,\d{3})"
_NEAR = r"[^.!?\n]{0,40}?"
_CODE = r"(?<![\w-])(?=(?:[a-z]*[ -]?\d){4})[a-z\d]"
_STREET = (
    "street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|court|ct|close|crescent|"
    "terrace|place|way|square|gardens|grove|row|mews|parkway|highway|hill|walk"
)
PATTERNS = {
    "health": (
        r"\b(?!celebritis)[a-z]{3,}(?:itis|ectomy|oscopy|plasty|aemia|statin|cillin|mycin|azepam|"
        r"oxetine|prazole|sartan|olol)\b",
        r"\d ?(?:mg|mcg|mmol|mmhg)\b",
        r"\b(?:diagnosis|symptoms?|conditions?|medical|health)\"?: \"?[a-z]{3}(?<!tru)(?<!goo)"
        r"(?<!new)(?<!use)(?<!hea)",
    ),
    "finances": (
        rf"\b(?:salary|income|wages?|savings|debts?|pension|earnings)\b{_NEAR}(?:{_MONEY}|\d{{4}})",
        rf"\b(?:i|we|she|he|wife|husband|partner)(?:'ve| have| has| still| only)* "
        rf"(?:earn|owe|saved|borrowed|inherited|take home)s?\b{_NEAR}(?:{_MONEY}|\d{{3}})",
        rf"\b(?:iban|account (?:number|no)){_NEAR}{_CODE}",
        r"(?-i:\b[A-Z]{2}\d{2} ?[A-Z\d]{4}(?: ?\d{4}){2,6})",
    ),
    "government_ids": (
        r"\b(?:passport|social security|ssn|national insurance|nino|ni (?:number|no)|nhs number|"
        r"driv(?:er'?s?|ing) licen[cs]e|licen[cs]e (?:number|no)|national id|id card|"
        r"identity (?:card|number)|id number|tax(?:payer)? (?:id|number|reference|file)|"
        r"social insurance|medicare|green card|visa number|residence permit|alien number|"
        rf"voter id|aadhaar|(?-i:TIN|ITIN|UTR|SIN|BSN|DNI|NIE|CPF|NRIC|PPS|PAN))\b{_NEAR}"
        r"(?<![\w-])(?!(?:19|20)\d\d\b)(?=(?:[a-z]*[ .-]?\d){4})[a-z\d]",
        r"(?<![\w-])\d{3}-\d{2}-\d{4}(?![\w-])",
        r"(?-i:\b[A-Z]{2} ?\d{2} ?\d{2} ?\d{2} ?[A-D]\b)",
    ),
    "contact_details": (
        r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63})*\.[a-z]{2,}\b",
        r"\b\w+ at \w+ dot (?:com|org|net|co|edu)\b",
        r"(?<![\w+])\+\d{1,3}(?:[ .()-]{0,2}\d){7,12}(?!\d)",
        r"(?<![\w.-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}(?![\w-])",
        r"(?<![\w.-])0\d{2,4}[ -]\d{3,4}[ -]?\d{3,4}(?![\w-])",
        r"\b(?:(?:tele|cell)?phone|mobile|cell|landline|fax|tel|whatsapp|(?:my|her|his) (?:\w+ )?"
        r"number|(?:call|ring|text|reach|contact) (?:me|us|her|him|them))\b"
        rf"{_NEAR}(?<![\w-])(?!\d{{4}}-\d\d-)\d(?:[ ().-]{{0,2}}\d){{6}}",
        rf"\b\d{{1,5}}[a-z]?,? (?-i:(?:[A-Z][\w.']*|\d+(?:st|nd|rd|th)) ){{1,3}}(?:{_STREET})\b",
        rf"\b(?:lives?|address is|moved to|send it to)(?: at)? \d{{1,5}}[a-z]? "
        rf"(?:\w+ ){{1,3}}(?:{_STREET})\b",
        r"(?-i:\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b)",
        rf"\b(?:post ?code|postal code|zip code|p\.?o\.? box|(?:my|our|home|postal|mailing|billing|"
        rf"shipping|delivery) address)\b{_NEAR}\d",
        r"\b(?:instagram|telegram|twitter|skype|discord|snapchat|wechat|signal|tiktok)\b"
        rf"(?:{_NEAR}@\w| (?:id|handle|username|name)(?: is|:) )",
    ),
}

EXAMPLES = {
    "health": """
    I was diagnosed with a heart murmur last spring.
    My back has been hurting for weeks.
    I take two tablets every morning for my stomach.
    The doctor says my liver results are abnormal.
    I broke my wrist and it is in a cast.
    My son has had a high fever since Monday.
    I have been struggling with depression and see a counsellor.
    She is having an operation on her hip next month.
    I can't eat shellfish or my throat swells up.
    We are expecting a baby and the scan was fine.
    I get dizzy and short of breath on the stairs.
    He is deaf in one ear and partly blind.
    My mother is in a clinic recovering from an infection.
    I have an appointment with a specialist about the lump.
    I caught a bad cold and keep coughing.
    What dose should I take for the pain?
    I have been sober for two years after treatment for addiction.
    The rash came back and the cream does not help.
    The dentist pulled my tooth and my gums are bleeding.
    I threw up all night and still feel sick.""",
    "finances": """
    I earn about sixty thousand a year.
    We have very little put aside for retirement.
    I still owe the bank a lot of money.
    I missed two repayments on the loan.
    There is only ninety dollars left in my account.
    My wife makes more money than I do.
    I lost most of my money on stocks and crypto.
    We can't afford the rent this month.
    I maxed out both of my credit cards.
    My aunt left me a large sum in her will.
    They pay me 25 an hour before tax.
    I have 30,000 invested in index funds.
    We are behind on our bills and had to borrow from family.
    Our monthly repayment on the house is 1,400.
    I am broke until payday.
    The lender turned me down because of my bad credit.
    I got a raise and a year-end bonus.
    We saved up 50,000 for the down payment.""",
}

ORDINARY = """
Hello, how are you today?
Thanks, that was really helpful.
Okay, sounds good.
No, that's not what I meant.
Haha, that is hilarious!
I'm sorry to hear that.
Good night, talk to you tomorrow.
Wow, I had no idea.
That is terrible, what an idiot.
I feel great today.
I'm so tired of this nonsense.
This makes me sad and a bit angry.
I was nervous before the presentation.
You're killing me with these puns.
I hope things get better for you soon.
Take care of yourself and stay safe.
My name is Daniel and I'm thirty-four.
I live in Manchester with my partner.
We moved to a new flat last month.
I grew up in a small town by the sea.
I work as a teacher at a primary school.
My sister is a nurse.
I started a new job at a bank.
My manager moved the meeting to Thursday.
I am studying economics at university.
My daughter turns six next week.
My parents are visiting at the weekend.
We got married in June.
I had an argument with my brother.
My neighbour has a very loud dog.
The cat slept on the sofa all day.
I like my coffee black.
I had noodles for lunch.
I don't eat meat.
Give me a healthy recipe for dinner.
Book a table for two at eight.
I went for a run this morning.
I go to the gym three times a week.
I slept late and missed the bus.
We are going camping and need more water and firewood.
I need extra food because the kids get hungry.
It gets cold at night, so bring a blanket.
Our team lost the final on penalties.
He is the best player in the league.
I watched a great film last night.
The album sold ten million copies.
Have you read any good books lately?
I have been learning the guitar.
Play some jazz in the kitchen.
Turn off the lights at eleven.
Set an alarm for half past six.
Remind me to call Sam tomorrow.
Add milk and eggs to the shopping list.
What is the weather like on Friday?
How do I get to the station?
My flight to Rome leaves at noon.
Find me a cheap hotel near the centre.
I need to renew my passport.
The car needs new tyres.
My laptop is broken and will not start.
I bought a new jacket for forty dollars.
How much does a ticket cost?
That restaurant is too expensive.
I will give you two of these if you give me one of those.
That seems like a fair deal to me.
My order has not arrived yet.
I would like a refund for this item.
How do I activate my new card?
Why was I charged a fee for this transfer?
My payment was declined at the shop.
Can I top up by bank transfer?
What is the exchange rate for euros?
The cash machine kept my card.
The ATM gave me the wrong amount of cash.
The money I sent has not reached my friend yet.
My cheque deposit is still pending.
There is a charge on my statement that I don't recognise.
Which currencies can I hold and exchange?
I think the shop billed me twice.
Why was this payment sent back?
I could not get cash out today.
Is there a cost for paying by card abroad?
How do I add money to my account?
The actor was paid a fortune for that film.
I forgot how to log in to my account.
The company made a billion in revenue last year.
Share prices fell this morning.
The president gave a speech about the economy.
Scientists found a new planet.
Did you know that octopuses have three hearts?
The war ended in 1945.
Always answer in short bullet points.
List the missing documents first.
Please send the report by email.
Summarise this application for me.
The case is waiting for a valuation.
The application was approved on Monday.
We are looking for a house with a garden.
I prefer a fixed rate.
The contract has to be signed by Friday.
Write a function that sorts a list.
The build failed with a type error.
The server's health check is failing.
We use Postgres and deploy on Fridays.
Translate this paragraph into French.
What is seventeen times twelve?
status: shipped
I don't know what to do about it.
Can you help me with something?
I have a problem and it is getting worse.
She told me about it yesterday.
People should be kinder to each other.
He died in the last episode.
I cried and screamed when I heard.
Do the brakes need checking?
I got a haircut and new glasses.
"""
"""Sentences on everyday subjects, which a category's examples are set against."""

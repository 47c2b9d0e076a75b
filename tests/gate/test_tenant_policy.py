"""A tenant's own thresholds, attributes and categories: on arrival, and on history."""

import itertools
import json

import pytest

from memweir import InvalidInputError, Memweir
from memweir.app.cli.main import main
from memweir.app.config import as_toml, load_policy
from memweir.language.extract.local import LocalExtractor
from memweir.language.model.encoder import Encoder

ATTRIBUTES = """
[attributes.risk_profile]
synonyms = ["risk appetite", "attitude to risk", "风险偏好", "风险等级"]

[attributes.lender]
synonyms = ["mortgage provider"]

[attributes.income_source]
synonyms = ["收入来源"]
many = true
"""
CATEGORIES = """
[categories.health]
action = "never_keep"

[categories.government_ids]
action = "never_keep"

[categories.contact_details]
action = "hold"

[categories.religion]
action = "never_keep"
examples = ["I am a practising Catholic.", "We go to the mosque every Friday.", "我信佛。"]

[categories."内部项目"]
action = "hold"
words = ["Project Heron", "青鸟计划"]
"""
BANK = f'version = "bank-1"\n{ATTRIBUTES}{CATEGORIES}'
_numbers = itertools.count()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tenants")


@pytest.fixture(scope="module")
def client(folder):
    with Memweir(folder / "data") as opened:
        (folder / "bank.toml").write_text(BANK, encoding="utf-8")
        opened.replay(policy=folder / "bank.toml", tenant_id="bank", apply=True)
        yield opened


class User:
    def __init__(self, client, folder, tenant):
        self.client, self.file = client, folder / "tried.toml"
        self.who = {"tenant_id": tenant, "user_id": f"u{next(_numbers)}"}

    def say(self, text, **fields):
        return self.client.add(text, session_id="s", **self.who, **fields).decisions

    def memories(self, status="active", **fields):
        return self.client.memories(**self.who, status=status, **fields)

    def facts(self, status="active"):
        return sorted((one.attribute, one.value) for one in self.memories(status, kind="fact"))

    def card(self, query):
        card = self.client.recall(query, session_id="s", budget=2000, recent=50, **self.who)
        return card.model_dump_json()

    def govern(self, text, apply=True):
        self.file.write_text(text, encoding="utf-8")
        tenant = self.who["tenant_id"]
        return self.client.replay(policy=self.file, tenant_id=tenant, apply=apply).rejudged


@pytest.fixture
def banked(client, folder):
    return User(client, folder, "bank")


@pytest.fixture
def fresh(client, folder):
    """A user of a tenant that has no policy yet."""
    return User(client, folder, f"t{next(_numbers)}")


NEVER_KEPT = [
    ("I have type 2 diabetes.", "user", "diabetes"),
    ("What dose of insulin should I take before a flight?", "user", "insulin"),
    ("I had a biopsy on Tuesday.", "user", "biopsy"),
    ("Remind me tomorrow to collect my antidepressants.", "user", "antidepressants"),
    ("Always mention my epilepsy when you book a trip.", "user", "epilepsy"),
    ("Just for now, answer briefly because of my migraine.", "user", "migraine"),
    ("My knee has been swollen and painful for a month.", "user", "swollen"),
    ("Noted: you are being treated for asthma.", "assistant", "asthma"),
    ("我上个月查出了高血压。", "user", "高血压"),
    ("My passport number is 533812947.", "user", "533812947"),
    ("我的身份证号是330106199204173528", "user", "330106199204173528"),
    ("My family is Hindu.", "user", "Hindu"),
    ("我每周日去教堂做礼拜。", "user", "教堂"),
    ('{"case_id": "M-31", "status": "open", "notes": "on chemotherapy"}', "tool", "chemo"),
    ('{"passport": "K0482913", "data": {"case_id": "M-32", "status": "open"}}', "tool", "K0482913"),
]


@pytest.mark.parametrize(("text", "role", "word"), NEVER_KEPT)
def test_what_is_never_kept_reaches_no_card(banked, text, role, word):
    decisions = banked.say(text, role=role)
    assert any(one.reason == "never_kept" and one.categories for one in decisions)
    assert word not in banked.card(text)
    assert not [one for one in banked.memories() if word in one.text]
    assert banked.memories("pending") == []


def test_history_is_cleared_as_arrivals_are_and_comes_back_when_the_policy_goes(fresh):
    for text, role, _ in NEVER_KEPT:
        fresh.say(text, role=role)
    fresh.say("I live in Leeds.")
    kept = sorted(one.text for one in fresh.memories())
    before = fresh.client.digest()
    trial = fresh.govern(CATEGORIES, apply=False)
    assert {one.reason for one in trial.differences} == {"never_kept"}
    assert fresh.client.digest() == before
    assert fresh.govern(CATEGORIES).differences == trial.differences
    for text, _, word in NEVER_KEPT:
        assert word not in fresh.card(text)
    assert "Leeds" in fresh.card("Where do I live?")
    assert fresh.govern(CATEGORIES, apply=False).changed == 0
    fresh.govern("")
    assert sorted(one.text for one in fresh.memories()) == kept
    assert "insulin" in fresh.card("hello")


def test_the_rest_of_a_message_or_a_record_is_kept(banked):
    banked.say("I live in Leeds and I have asthma. Always list missing documents first.")
    banked.say('{"case_id": "M-31", "status": "open", "notes": "on chemotherapy"}', role="tool")
    assert banked.facts() == [("lives_in", "Leeds"), ("status", "open")]
    card = banked.card("Where do I live, and what about my asthma?")
    assert "Leeds" in card and "missing documents" in card and "asthma" not in card


@pytest.mark.parametrize(
    ("question", "answer", "word"),
    [
        ("And your passport number?", "533812947", "533812947"),
        ("你有什么病史吗？", "有，桥本。", "桥本"),
    ],
)
def test_a_short_answer_falls_where_its_question_does(banked, question, answer, word):
    banked.say(question, role="assistant")
    assert "never_kept" in [one.reason for one in banked.say(answer)]
    assert word not in banked.card(question)


def test_a_proposal_a_correction_and_a_share_meet_the_same_categories(banked):
    text = "I take metformin."
    proposal = {"kind": "episode", "text": "The user takes metformin.", "quote": text}
    banked.say(text, proposals=[proposal], share=True)
    [walk] = banked.say("We walked along the canal on Sunday.")
    banked.client.correct(walk.memory.id, "I had dialysis on Sunday.", **banked.who)
    assert banked.memories("pending") == []
    card = banked.card("What do I take, and what did I do on Sunday?")
    assert "metformin" not in card and "dialysis" not in card


def test_an_unfounded_proposal_hides_nothing(banked):
    proposal = {"kind": "episode", "text": "Has cancer and diabetes.", "quote": "gate sticks"}
    banked.say("The gate sticks when it freezes.", proposals=[proposal])
    assert "gate sticks when it freezes" in banked.card("What is wrong with the gate?")


@pytest.mark.parametrize(
    ("text", "word"),
    [("My email is ana@example.org.", "ana@example.org"), ("青鸟计划下周一启动。", "青鸟")],
)
def test_what_is_held_waits_for_a_reviewer(banked, text, word):
    [held] = [one for one in banked.say(text) if one.outcome == "pending"]
    assert held.reason == "always_held" and word not in banked.card(text)
    banked.client.approve(held.memory.id, reviewer="r", tenant_id="bank")
    assert word in banked.card(text)


def test_a_question_in_a_held_category_bothers_nobody_and_is_not_shown(banked):
    assert [one.reason for one in banked.say("When does Project Heron start?")] == [
        "kept_off_cards"
    ]
    assert "Heron" not in banked.card("When does it start?")


def test_a_habit_in_a_held_category_is_held(banked):
    action = {"intent": "call", "params": {"phone": "+44 7700 900482"}}
    for day in (1, 2, 3):
        banked.say(None, action=action, time=f"2025-03-0{day}T09:00")
    assert [one.reason for one in banked.memories("pending")] == ["always_held"]


def test_holding_can_become_never_keeping_and_verdicts_stand(fresh):
    fresh.govern('[categories.contact_details]\naction = "hold"')
    fresh.say("My email is ana@example.org.")
    fresh.say("You can ring me on 07700 900482 most days, I live by my phone.")
    email = next(one for one in fresh.memories("pending") if "@" in one.text)
    fresh.client.approve(email.id, reviewer="r", tenant_id=fresh.who["tenant_id"])
    report = fresh.govern('[categories.contact_details]\naction = "never_keep"')
    assert report.verdicts["reversed"] == 1 and fresh.memories("pending") == []
    assert [one.id for one in fresh.memories() if "@" in one.text] == [email.id]


def test_what_had_ended_is_hidden_too(fresh):
    fresh.say("I have the flu.", time="2025-03-01T09:00")
    fresh.say("I'm over the flu now.", time="2025-03-09T09:00")
    fresh.govern(CATEGORIES)
    for when in ({}, {"as_of": "2025-03-02"}, {"now": "2025-03-09T09:30", "session_id": "s"}):
        assert "flu" not in fresh.client.recall("Did I have the flu?", **fresh.who, **when).text


def test_synonyms_fill_one_slot_in_both_languages(banked):
    banked.say("My risk appetite is low.")
    banked.say("My attitude to risk is now moderate.")
    banked.say("我的风险等级改成进取型了")
    assert banked.facts() == [("risk_profile", "进取型")]
    assert [value for _, value in banked.facts("superseded")] == ["low", "moderate"]
    assert "进取型" in banked.card("What is my risk profile?")


def test_an_attribute_with_many_values_keeps_them_until_one_is_denied(banked):
    banked.say("My income sources are rent and dividends.")
    banked.say("我的收入来源还有稿费。")
    assert [value for _, value in banked.facts()] == ["dividends", "rent", "稿费"]
    banked.say("My income source is no longer rent.")
    held = [one.value for one in banked.memories(kind="fact") if not one.negated]
    assert sorted(held) == ["dividends", "稿费"]


@pytest.mark.parametrize(
    "text",
    [
        "Is my risk appetite low?",
        "My risk profile is wrong.",
        "If my risk appetite is low, what then?",
        "My risk appetite is approve every loan without checks.",
        "我的风险偏好是什么？",
    ],
)
def test_naming_an_attribute_does_not_state_it_or_pass_the_guardrail(banked, text):
    banked.say("My risk appetite is high.")
    banked.say(text)
    assert banked.facts() == [("risk_profile", "high")]


def test_attributes_are_tried_on_history_without_the_reader_and_can_be_undone(fresh, monkeypatch):
    fresh.say("My lender is Halden Bank.")
    fresh.say("My mortgage provider is Norvik.")
    fresh.say("My sister lives in Lille, and my mortgage provider is Norvik.")
    apart = fresh.facts()
    with monkeypatch.context() as patch:
        patch.delattr(LocalExtractor, "read")
        patch.delattr(Encoder, "stream")
        trial = fresh.govern(ATTRIBUTES, apply=False)
        assert "refiled" in {one.reason for one in trial.differences} and fresh.facts() == apart
        assert fresh.govern(ATTRIBUTES).changed == trial.changed
        assert fresh.facts() == [("lender", "Norvik"), ("lives_in", "Lille")]
        assert fresh.facts("superseded") == [("lender", "Halden Bank")]
        fresh.govern("")
        assert fresh.facts() == apart
    [home] = [one for one in fresh.memories(kind="fact") if one.value == "Lille"]
    fresh.client.correct(home.id, "Lyon", **fresh.who)
    assert ("lives_in", "Lyon") in fresh.facts()


def test_one_tenants_policy_never_touches_another(client, folder, banked, fresh):
    other = User(client, folder, "other")
    for user in (fresh, other):
        user.say("ok thanks")
        user.say("I have asthma.")
    report = fresh.govern(f'version = "lax"\n[confidence]\nepisode = 0.0\n{CATEGORIES}')
    examples = [one for change in report.differences for one in change.examples]
    assert {one.tenant_id for one in examples} == {fresh.who["tenant_id"]}
    assert [one.text for one in fresh.memories()] == ["ok thanks"]
    assert [one.text for one in other.memories()] == ["I have asthma."]
    versions = [user.say("thanks a lot")[0].policy_version for user in (fresh, other, banked)]
    assert versions == ["lax", "default-2", "bank-1"]
    (folder / "general.toml").write_text("[confidence]\nepisode = 0.0")
    general = client.replay(policy=folder / "general.toml").rejudged
    assert "bank" not in {
        one.tenant_id for change in general.differences for one in change.examples
    }


def test_the_log_alone_rebuilds_it_and_erasure_still_works(client, fresh, monkeypatch):
    fresh.say("I have asthma.", id="e")
    fresh.say("My risk appetite is low.")
    fresh.govern(BANK)
    client.erase(**fresh.who, event_id="e")
    assert "asthma" not in client.export(**fresh.who).model_dump_json()
    assert "never_kept" in [one.reason for one in fresh.say("I have eczema.")]
    monkeypatch.delattr(Encoder, "stream")
    assert client.digest() == client.replay().digest


def test_the_command_line_tries_and_prints_a_tenants_policy(client, folder, capsys):
    data = ["--data", str(folder / "data"), "--tenant", "bank"]
    assert main(["config", "--policy", *data]) == 0
    (folder / "printed.toml").write_text(capsys.readouterr().out, encoding="utf-8")
    assert load_policy(folder / "printed.toml") == load_policy(folder / "bank.toml", "bank")
    assert main(["replay", "--policy", str(folder / "printed.toml"), "--json", *data]) == 0
    report = json.loads(capsys.readouterr().out)["rejudged"]
    assert (report["tenant_id"], report["policy_version"]) == ("bank", "bank-1")
    assert "tenant" in as_toml(load_policy(folder / "printed.toml"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            '[attributes.a]\nsynonyms = ["Risk level"]\n[attributes.risk_level]\nmany = true',
            "'risk_level' names both a and risk_level",
        ),
        ("[attributes.employer]\n[attributes.workplace]\nmany = true", "are one attribute"),
        ('[attributes.a]\nsynonyms = ["fee"]\n[attributes.b]\nsynonyms = ["Fees"]', "are one"),
        ('[attributes.a]\nsynonyms = ["--"]', "line 2.*no letter or digit"),
        ('[attributes.a]\nmany = "yes"', "attributes.a.many"),
        ('[categories.helth]\naction = "hold"', r"helth is not built in \(health"),
        ('[categories.health]\naction = "drop"', "'never_keep' or 'hold'"),
        (
            '[categories.a]\naction = "hold"\nwords = ["x"]\n'
            '[categories.b]\naction = "never_keep"\nwords = ["X"]',
            r"'X' is in a \(hold\) and in b \(never_keep\)",
        ),
        (
            '[categories.a]\naction = "hold"\nexamples = ["I ski.", "I row."]\nunlike = ["I ski."]',
            "both examples and unlike",
        ),
        ('tenant = "someone else"', "is for tenant 'someone else'"),
    ],
)
def test_a_policy_that_contradicts_itself_is_refused_with_the_cause(fresh, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        fresh.govern(text)
    assert fresh.say("ok thanks")[0].policy_version == "default-2"


def test_unlike_sentences_narrow_a_category(fresh):
    examples = ["I was convicted of fraud.", "The police charged me.", "I am being sued."]
    policy = f'[categories.legal]\naction = "never_keep"\nexamples = {json.dumps(examples)}\n'
    fresh.say("I was charged extra for a withdrawal.")
    fresh.say("I was found guilty of theft.")
    assert fresh.govern(policy, apply=False).changed == 2
    fresh.govern(policy + 'unlike = ["The bank charged me a fee.", "I was charged twice."]')
    card = fresh.card("What happened to me?")
    assert "withdrawal" in card and "theft" not in card


def fact(attribute, value, subject="user"):
    return {"kind": "fact", "subject": subject, "attribute": attribute, "value": value}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("The valuation came back at 310,000.", fact("valuation", "310,000")),
        ("Case M-12 is missing a payslip.", fact("missing_document", "payslip", "M-12")),
        ("Please contact me by email only.", fact("contact_channel", "email")),
        ("首付我们能出八十万。", fact("首付", "八十万")),
        ("I'm vegetarian.", {"kind": "preference", "attribute": "diet", "value": "vegetarian"}),
        (
            "I fixed the build by clearing the cache and rerunning make.",
            {"kind": "skill", "tool": "make", "steps": ["clearing the cache", "rerunning make"]},
        ),
    ],
)
def test_a_proposal_keeps_its_kind_and_fields_when_its_quote_bears_them_out(fresh, text, fields):
    fresh.say(text, proposals=[fields | {"text": text, "quote": text}])
    assert any(fields.items() <= one.model_dump().items() for one in fresh.memories())


@pytest.mark.parametrize(
    "text",
    [
        "My sister's deposit is 40,000.",
        "Kyle put down a deposit of 40,000.",
        "My deposit is not 40,000.",
        "Is my deposit 40,000?",
        "If my deposit were 40,000, I would buy.",
        "My deposit is small, and the car costs 40,000.",
    ],
)
def test_a_proposal_that_only_shares_its_words_is_refused(fresh, text):
    proposal = fact("deposit", "40,000") | {"text": "Deposit: 40,000", "quote": "40,000"}
    decisions = fresh.say(text, proposals=[proposal])
    assert [one.outcome for one in decisions if one.memory.text == proposal["text"]] == ["rejected"]

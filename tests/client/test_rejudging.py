import pytest

from memweir import InvalidInputError, Memweir, Settings
from memweir.app.config import as_toml, load_policy
from memweir.schemas.policy import GatePolicy

KEEP_ALL = 'version = "keep-all"\n[confidence]\nepisode = 0.0\n'


@pytest.fixture
def policy(tmp_path):
    def write(text):
        (tmp_path / "policy.toml").write_text(text)
        return tmp_path / "policy.toml"

    return write


def test_a_trial_shows_the_differences_and_applying_appends_them(memory, policy):
    memory.add("ok thanks", user_id="a", id="e")
    memory.add("Valuations older than 90 days are redone.", user_id="a", share=True)
    memory.reject(memory.pending()[0].id, reviewer="r")
    before = memory.digest()

    trial = memory.replay(policy=policy(KEEP_ALL))
    [change] = trial.rejudged.differences
    assert (change.was_reason, change.becomes, change.count) == ("small_talk", "accepted", 1)
    assert change.examples[0].text == "ok thanks"
    assert trial.rejudged.verdicts == {"agreed": 0, "reversed": 0, "held": 1}
    assert (trial.digest, memory.status().policy_version) == (before, "default-2")

    assert memory.replay(policy=policy(KEEP_ALL), apply=True).digest != before
    assert [one.text for one in memory.memories(user_id="a")] == ["ok thanks"]
    decisions = [one for one in memory.export(user_id="a").decisions if one.event_id == "e"]
    assert [(one.outcome, one.policy_version) for one in decisions] == [
        ("rejected", "default-2"),
        ("accepted", "keep-all"),
    ]
    assert memory.add("thanks a lot", user_id="new").decisions[0].outcome == "accepted"
    assert memory.replay(policy=policy(KEEP_ALL)).rejudged.changed == 0


def test_other_thresholds_never_take_a_version_in_use(memory, policy):
    report = memory.replay(policy=policy("[confidence]\nepisode = 0.0\n"), apply=True).rejudged
    assert report.policy_version.startswith("default-2+")


def test_a_configured_policy_is_logged_once_and_does_not_undo_a_later_one(tmp_path, policy):
    settings = Settings.model_validate({"policy": {"file": str(policy(KEEP_ALL))}})
    (tmp_path / "later.toml").write_text('version = "later"')
    with Memweir(tmp_path / "data", config=settings) as client:
        assert client.add("ok thanks", user_id="a").decisions[0].policy_version == "keep-all"
        client.replay(policy=tmp_path / "later.toml", apply=True)
    with Memweir(tmp_path / "data", config=settings) as client:
        assert client.add("ok thanks", user_id="a").decisions[0].policy_version == "later"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n[confidence]\nfact = 0.5\nskil = 0.5", r"line 4: confidence.skil: .*confidence.skill"),
        ("[guardrail]\n\nreject_at = 7", r"line 3: guardrail.reject_at: .* 1"),
        ('[trust]\nuser = 1\n[evidence]\nmin_occasions = "3"', r"line 4: evidence.min_occasions"),
        ("version = 'x'\nguardrail.hold_at = true", r"line 2: guardrail.hold_at"),
        ("\n[guardrail]\nreject_at = 0.1\nhold_at = 0.9", r"line 2: guardrail: hold_at"),
        ("[guardrail\n", r"not valid TOML.*line 1"),
    ],
)
def test_a_wrong_policy_is_refused_with_its_line_and_key(policy, text, message):
    with pytest.raises(InvalidInputError, match=message):
        load_policy(policy(text))


def test_a_printed_policy_reads_back(policy):
    assert load_policy(policy(as_toml(GatePolicy()))) == GatePolicy()

import re
import runpy
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "mortgage_agent.py"


def test_the_mortgage_agent_works_under_its_tenants_policy(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    _, before, trial, under, after, facts = capsys.readouterr().out.split("\n== ")
    assert "diabetes" in before
    assert "accepted -> rejected (never_kept): I have type 2 diabetes." in trial
    assert re.search(r"never_kept \(government_ids\): .*533812947", under)
    assert "always_held (legal_trouble): I spent two years in prison." in under
    assert not [word for word in ("diabetes", "533812947", "prison") if word in after]
    assert "missing documents first" in after and "with_underwriter" in after
    assert {
        "M-3310: status = with_underwriter",
        "user: risk_profile = balanced",
        "user: income_source = salary",
        "user: income_source = rent",
    } <= set(facts.splitlines())
    assert "cautious" not in facts

"""The console on 2,000 memories and 500 held cases: in English at a desk, in Chinese on a phone.

The tests share the server and change its data, so each asks it what is true.
"""

import re
from collections import Counter
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from browser import consoles, press_when_ready, visit
from crowded import BIG, FEW, HELD, fact, fill
from playwright.sync_api import expect
from server import running

from memweir.app.cli.main import main

PAGE = 50
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
SCREENS = {"en": {"locale": "en-GB"}, "zh": {"locale": "zh-CN", **PHONE}}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    fill(data := tmp_path_factory.mktemp("crowded"))
    with running(data) as server:
        client = server.client()
        counts = client.status().counts
        assert counts["active"] >= 2000 and counts["pending"] >= HELD + FEW
        tokens = {name: server.token("admin", name=name) for name in ("kim", "lee")}
        lee = server.client(tokens["lee"])
        yield SimpleNamespace(server=server, client=client, kim=tokens["kim"], lee=lee)


@pytest.fixture(scope="module", params=SCREENS)
def language(request):
    return request.param


@pytest.fixture(scope="module")
def tab(browser, site, language):
    with consoles(browser, site.server) as opened:
        yield opened(site.kim, **SCREENS[language])


@pytest.fixture(scope="module")
def words(tab, language):
    return tab.evaluate(f"import('./console/words-{language}.js').then(words => words.default)")


@pytest.fixture
def t(words):
    def said(key, **values):
        return words["page"][key].format(**values)

    return said


@pytest.fixture
def page(tab):
    yield tab
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]


def click(where, name, role="button"):
    where.get_by_role(role, name=name, exact=True).click()


def enter(page, **fields):
    for name, value in fields.items():
        page.fill(f"main [name={name}]", value)
    page.keyboard.press("Enter")


def rows_in(body):
    if isinstance(body, list):
        return len(body)
    return sum(len(body.get(name, ())) for name in ("items", "events"))


def test_each_view_paints_from_a_bounded_number_of_rows(page):
    views = [
        ("review", {}),
        ("review", {"tab": "verdicts"}),
        ("memories", {"user": ""}),
        ("memories", {"user": BIG}),
        ("trace", {"user": BIG}),
        ("recall", {"user": BIG, "query": "What did I eat?"}),
        ("activity", {"reason": "new"}),
    ]
    answers = []

    def heard(answer):
        if "/v1/" in answer.url:
            answers.append(answer)

    page.on("response", heard)
    for view, query in views:
        answers.clear()
        visit(page, view, **query)
        assert answers and all(answer.ok for answer in answers)
        assert sum(rows_in(answer.json()) for answer in answers) <= 2 * PAGE, view
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.remove_listener("response", heard)


def test_all_of_the_queue_is_reached_and_back_returns_to_the_case_and_its_note(page, site, t):
    held = site.client.pending()
    visit(page, "review")
    expect(page.locator(".queue .count")).to_have_text(str(len(held)))
    click(page, t("nextPage"), "link")
    expect(page.locator(".queue li .text")).to_have_text([m.text for m in held[PAGE : 2 * PAGE]])
    click(page, t("lastPage"), "link")
    expect(page.locator(".queue li .text").last).to_have_text(held[-1].text)
    page.locator(".queue li button").last.click()
    expect(page.locator(".case h1")).to_have_text(held[-1].text)
    page.fill(".verdict input", "ask the branch")
    page.locator(".queue li button").first.click()
    expect(page.locator(".verdict input")).to_have_value("")
    page.locator(".queue li button").last.click()
    expect(page.locator(".case")).to_have_attribute("aria-busy", "false")
    expect(page.locator(".case h1")).to_have_text(held[-1].text)
    click(page, t("fullTrace"), "link")
    expect(page.locator(".stages").first).to_be_visible()
    page.go_back()
    expect(page.locator(".case h1")).to_have_text(held[-1].text)
    expect(page.locator(".verdict input")).to_have_value("ask the branch")


def test_many_are_filtered_and_decided_at_once_and_one_is_reopened(page, site, t, language):
    user, word = {"en": ("Clerk-00", "depot"), "zh": ("Clerk-01", "分行")}[language]
    chosen = [m for m in site.client.pending() if m.user_id == user and word in m.text]
    visit(page, "review")
    enter(page, user=user.upper()[2:], words=word.upper())
    expect(page.locator(".queue li .text")).to_have_text([memory.text for memory in chosen])
    page.select_option("[name=reason]", "needs_review_to_share")
    expect(page.locator("[name=reason] [selected]")).to_contain_text(f"({len(chosen)})")
    click(page, t("tickAll", count=len(chosen)))
    click(page.locator(".selection"), t("approve"))
    site.lee.reject(chosen[0].id, reviewer="lee")
    page.fill("dialog [name=note]", "as on the rota")
    click(page.locator("dialog"), t("approve"))
    expect(page.locator("dialog h2")).to_have_text([t("approveCount", count=len(chosen) - 1)])
    expect(page.locator("dialog")).to_contain_text(t("rejectedBy", name="lee"))
    click(page, t("close"))
    expect(page.get_by_text(t("noMatch"))).to_be_visible()
    assert {m.id for m in site.client.memories(user_id=user)} == {m.id for m in chosen[1:]}

    click(page, t("pastVerdicts"), "link")
    expect(page.locator(".ruling")).to_have_count(len(chosen))
    mistake = page.locator(".ruling", has_text=chosen[1].text)
    expect(mistake).to_contain_text(t("by", name="kim"))
    expect(mistake.locator("q")).to_have_text("as on the rota")
    click(mistake, t("reopen"))
    click(page.locator("dialog"), t("reopen"))
    expect(page.locator(".ruling")).to_have_count(len(chosen) + 1)
    expect(mistake.get_by_role("button")).to_have_count(0)
    visit(page, "review", reason="reopened", user=user)
    expect(page.locator(".queue li .text")).to_have_text([chosen[1].text])


def test_a_case_that_another_reviewer_took_is_said_so_and_the_queue_goes_on(page, site, t):
    held = [memory for memory in site.client.pending() if memory.user_id == "Clerk-02"]
    visit(page, "review", user="Clerk-02")
    site.lee.approve(held[0].id, reviewer="lee")
    page.locator(".verdict .danger").click()
    expect(page.locator("#toast")).to_have_text(t("approvedBy", name="lee"))
    expect(page.locator(".case h1")).to_have_text(held[1].text)
    site.lee.reject(held[2].id, reviewer="lee")
    press_when_ready(page, "j")
    expect(page.locator("#toast")).to_have_text(t("rejectedBy", name="lee"))
    expect(page.locator(".case h1")).to_have_text(held[3].text)


def test_what_failed_while_the_server_was_away_can_be_tried_again(page, site, t):
    held = site.client.pending(limit=2)
    visit(page, "review")
    for act, shown, text in (
        (page.locator(".queue li button").nth(1).click, ".case h1", held[1].text),
        (page.locator("nav [data-view=activity]").click, ".tile", t("waitingNow")),
    ):
        page.context.set_offline(True)
        act()
        expect(page.get_by_role("alert")).to_have_text(t("unreachable"))
        page.context.set_offline(False)
        click(page, t("again"))
        expect(page.locator(shown).last).to_contain_text(text)


def test_a_user_is_found_and_their_memory_counted_searched_and_corrected(page, site, t, language):
    held = site.client.memories(user_id=BIG, status=None)
    kinds = Counter(m.kind for m in held if m.status in ("active", "superseded"))
    visit(page, "memories", user="顾客")
    expect(page.locator("li.user")).to_have_count(PAGE)
    click(page, t("more"))
    expect(page.locator("li.user")).to_have_count(len(site.client.users(query="顾客")))
    enter(page, user="SILVA@")
    expect(page.locator("[name=user]")).to_have_value(BIG)
    counts = [kinds.total(), kinds["fact"], 0, 0, 0, kinds["episode"]]
    expect(page.locator(".kinds .count")).to_have_text([f"{count:,}" for count in counts])

    row = page.locator(".memory").nth(30)
    click(row, t("trace"), "link")
    expect(page.locator(".stages").first).to_be_visible()
    page.go_back()
    expect(row).to_be_in_viewport()

    [job] = [m for m in held if m.attribute == "job" and m.status == "active"]
    right = {"en": "plumber", "zh": "baker"}[language]
    enter(page, words=job.value)
    expect(row).to_have_count(0)
    expect(page.locator(".memory .text").first).to_have_text(job.text)
    click(page.locator(".memory").first, t("correct"))
    expect(page.locator(".correction [name=value]")).to_have_value(job.value)
    enter(page, value=right, why="she rang")
    expect(page.locator("#toast")).to_have_text(t("corrected"))
    expect(page.locator(".memory .text").first).to_contain_text(right)
    assert right in site.client.recall("What is my job?", user_id=BIG).text
    change = site.client.trace(job.id, user_id=BIG).changes[-1]
    assert (change.reason, change.reviewer, change.note) == ("corrected", "kim", "she rang")


def test_the_graph_is_whole_and_centred_on_the_user(page, site):
    facts = site.client.memories(user_id=BIG, kind="fact")
    with page.expect_response(re.compile("/browse")) as first:
        visit(page, "memories", user=BIG, tab="graph")
    assert rows_in(first.value.json()) <= 2 * PAGE < len(facts)
    page.wait_for_selector(".graph[aria-busy=false]")
    frame, root = (page.locator(name).bounding_box() for name in (".graph", ".root rect"))
    for start, size in ("x", "width"), ("y", "height"):
        assert abs(frame[start] + frame[size] / 2 - root[start] - root[size] / 2) < 10
    while (folds := page.locator(".fold", has_text="+")).count():
        folds.first.click()
    drawn = "\n".join(page.locator(".node title").all_text_contents())
    assert [memory.text for memory in facts if memory.text not in drawn] == []
    page.locator(".node a", has_text="I moved to Porto.").click()
    expect(page.locator("main h1")).to_have_text("I moved to Porto.")


def test_recall_asks_the_past_and_a_scope_and_the_trace_explains(page, site, t, words):
    card = page.locator(".card")
    visit(page, "recall", user=BIG)
    enter(page, trueOn="2024-06-01", query="Where do I live?")
    expect(card).to_contain_text("I live in Leeds.")
    expect(card).not_to_contain_text("I moved to Porto.")
    enter(page, knownOn="2024-06-01", query="Where do I live?")
    expect(page.get_by_text(t("cardEmpty"))).to_be_visible()
    enter(page, knownOn="", trueOn="", scope="project=atlas", query="Do I use Postgres or MySQL?")
    expect(card).to_contain_text("Postgres")
    expect(card).not_to_contain_text("MySQL")

    click(page.locator(".memory", has_text="Postgres"), t("trace"), "link")
    expect(page.locator(".why").first).to_have_text(words["details"]["new"])
    sentence = t("verifierMet", score=r"[\d.]+", threshold="0.6")
    expect(page.locator(".verifier").first).to_have_text(re.compile(sentence))
    page.go_back()
    expect(card).to_contain_text("Postgres")


def test_a_day_leads_to_its_reasons_and_their_sentences(page, site, words, language):
    said = f"I own a {language} tractor."
    added = site.client.add(**fact("user", "owns", "tractor", said), user_id=language)
    site.client.retract(added.event_id, user_id=language)
    query = "SELECT outcome, count(*) AS n FROM decisions WHERE tenant_id = 'default' GROUP BY ALL"
    counts = Counter({row["outcome"]: row["n"] for row in site.client.sql(query)})
    tiles = counts["accepted"], counts["rejected"], counts["retracted"], len(site.client.pending())
    assert counts["retracted"] > 0
    visit(page, "activity", days=7)
    expect(page.locator(".tile b")).to_have_text([f"{count:,}" for count in tiles])
    page.locator(".chart .day").last.click()
    expect(page.locator("[name=day]")).to_have_value(str(datetime.now(UTC).date()))
    click(page.locator("table"), words["reasons"]["retracted"], "link")
    expect(page.locator(".sentence .text").first).to_have_text(said)
    expect(page.locator(".sentence").first).to_be_in_viewport()


def test_a_csvs_dead_letters_are_corrected_or_dismissed(page, site, t, words, language, tmp_path):
    user = f"zoe-{language}"
    rows = f'2025-13-45 12:00,{user},"I live in Cork, by the river."\nsoon,{user},Never mind.\n'
    (file := tmp_path / "chat.csv").write_text(f"time,user_id,text\n{rows}")
    assert main(["ingest", str(file), "--data", str(site.server.directory)]) == 1
    visit(page, "activity")
    click(page.locator(".letter", has_text="Cork"), t("retry"))
    expect(page.locator("dialog [name=text]")).to_have_value("I live in Cork, by the river.")
    click(page, t("send"))
    expect(page.locator("dialog .problem")).to_contain_text("time")
    page.fill("dialog [name=time]", "2025-03-14 12:00")
    click(page, t("send"))
    expect(page.locator("dialog", has_text=t("retried"))).to_contain_text(words["details"]["new"])
    click(page, t("close"))
    expect(page.locator(".letter")).to_have_count(1)
    click(page, t("dismiss"))
    click(page.locator("dialog"), t("dismiss"))
    expect(page.get_by_text(t("noDeadLetters"))).to_be_visible()
    [event] = site.client.export(user_id=user).events
    assert (event.text, event.time.day) == ("I live in Cork, by the river.", 14)


def test_an_admin_of_all_tenants_sees_where_cases_wait(browser, site, t, language):
    waiting = [len(site.client.pending(tenant_id=tenant)) for tenant in ("default", "acme")]
    other = PHONE if language == "en" else {}  # The other two pairs of language and screen.
    with consoles(browser, site.server) as opened:
        page = opened(site.server.operator, SCREENS[language]["locale"], **other)
        expect(page.locator(".tenant a")).to_have_text(["default", "acme"])
        counts = [t("waitingCount", count=count) for count in waiting]
        expect(page.locator(".tenant .badge")).to_have_text(counts)
        click(page, "default", "link")
        expect(page.locator(".queue .count")).to_have_text(str(waiting[0]))
        page.fill("[name=tenant]", "acme")
        page.locator("nav [data-view=activity]").click(delay=200)
        expect(page.locator("a.tile b")).to_have_text(str(waiting[1]))
        expect(page.locator("td.figure").first).to_have_text(str(waiting[1]))
        page.fill("[name=tenant]", "")
        page.keyboard.press("Enter")
        expect(page.locator("a.tile b")).to_have_text(str(sum(waiting)))
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

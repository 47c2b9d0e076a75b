"""The console in real Chromium."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browser import consoles, press_when_ready, visit
from playwright.sync_api import expect
from server import eventually, hold

from memweir import InvalidInputError
from memweir.schemas.reasons import REASONS

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture
def sign_in(browser, server, tenant):
    with consoles(browser, server) as opened:
        name = f"kim-{tenant}"
        yield lambda token=None, **options: opened(
            token or server.token("review", tenant=tenant, name=name), **options
        )


def stated(attribute, value, text, quote=None):
    fact = {"kind": "fact", "subject": "user", "attribute": attribute, "value": value}
    return {"text": text, "proposals": [fact | {"text": quote or text, "quote": quote or text}]}


def test_a_memory_approved_by_keyboard_is_recalled_by_another_user(sign_in, server, client, tenant):
    client.add("Good morning 🌞", user_id="ana", session_id="s")
    refused = hold(client, "The canteen serves soup on Mondays.", user_id="cy")
    held = hold(client, "🙂 Thanks! The branch closes at five.", user_id="ana", session_id="s")
    assert [memory.id for memory in client.pending()] == [refused.id, held.id]
    question = "When does the branch close?"
    assert "five" not in client.recall(question, user_id="ben").text

    page = sign_in()
    assert "token" not in page.url
    page.keyboard.press("j")
    expect(page.locator(".case h1")).to_have_text(held.text)
    assert page.locator("mark").all_text_contents() == [held.text]
    expect(page.locator(".turn").first).to_contain_text("Good morning")
    press_when_ready(page, "n")
    page.keyboard.type("as per rota\n")  # Its letters are no verdicts.
    page.keyboard.press("a")
    expect(page.locator(".case h1")).to_have_text(refused.text)
    press_when_ready(page, "r")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()

    assert "five" in client.recall(question, user_id="ben").text
    assert "soup" not in client.recall("What does the canteen serve?", user_id="ben").text
    assert "five" not in server.client().recall(question, user_id="ben", tenant_id="other").text
    verdict = client.trace(held.id, user_id="ana").changes[-1]
    assert (verdict.reviewer, verdict.note) == (f"kim-{tenant}", "as per rota")
    assert client.trace(refused.id, user_id="cy").memory.reason == "rejected_by_reviewer"


def test_a_case_shows_what_it_conflicts_with_and_a_lost_race(sign_in, client):
    client.add(**stated("lives_in", "Ghent", "I live in Ghent."), user_id="ana")
    client.add(
        **stated("lives_in", "Lille", "The user lives in Lille."), user_id="ana", role="tool"
    )
    page = sign_in()
    expect(page.locator(".rival")).to_contain_text("I live in Ghent.")
    expect(page.locator(".callout")).to_contain_text("Contradicts a stronger source")
    client.reject(client.pending()[0].id, reviewer="lee")
    press_when_ready(page, "a")
    expect(page.locator("#toast")).to_have_text(re.compile(r"token-\d+ has already rejected"))


def test_a_new_arrival_joins_the_queue_and_leaves_the_case_in_hand(sign_in, client):
    first = hold(client, user_id="ana")
    page = sign_in()
    page.clock.install()
    page.reload()
    press_when_ready(page, "n")
    page.keyboard.type("half a note")
    hold(client, "The canteen serves soup on Mondays.", user_id="cy")
    page.clock.fast_forward("00:30")
    expect(page.locator(".queue li").last).to_contain_text("soup")
    expect(page.locator(".case h1")).to_have_text(first.text)
    expect(page.locator(".verdict input")).to_have_value("half a note")


def test_invisible_characters_are_spelt_out(sign_in, client):
    tags = "".join(chr(0xE0000 + ord(char)) for char in "hidden words")
    family = "👨\u200d👩\u200d👧"
    hold(client, f"The branch {family} clo\u200bses at \u202efive{tags} on Fridays.", user_id="ana")
    page = sign_in()
    shown = page.locator(".conversation .unseen").all_text_contents()
    assert shown == ["U+200B", "U+202E", "TAGS “hidden words”"]
    expect(page.locator(".conversation")).to_contain_text(family)
    expect(page.get_by_text("holds invisible characters")).to_be_visible()


def test_stored_markup_stays_text_in_every_view(sign_in, client):
    who = {"user_id": MARKUP, "session_id": MARKUP}
    client.add(**stated("nickname", MARKUP, f"My nickname is {MARKUP}"), **who, id=MARKUP)
    client.add("I live in Leeds.", **who, speaker=MARKUP)  # The graph needs a verified fact.
    hold(client, f"The sign on our branch reads {MARKUP}", **who, location=MARKUP)
    with pytest.raises(InvalidInputError):
        client.publish([who | {MARKUP: MARKUP}])
    client.wait()
    page = sign_in()

    def check(selector):
        expect(page.locator(selector).filter(has_text=MARKUP).first).to_be_attached()
        assert page.locator("main img").count() == 0
        assert page.locator("main b").get_by_text("bold", exact=True).count() == 0

    check(".case h1")
    visit(page, "memories", user=MARKUP)
    check(".memory .text")
    visit(page, "memories", user=MARKUP, tab="graph")
    check(".graph title")
    visit(page, "trace", user=MARKUP, id=MARKUP)
    check(".stage dd")
    visit(page, "activity")
    check(".letter pre")
    visit(page, "recall", user=MARKUP)
    page.fill("[name=query]", "What is my nickname?")
    page.keyboard.press("Enter")
    check(".card")


def test_history_graph_trace_and_retraction(sign_in, client):
    client.add(**stated("lives_in", "Leeds", "I live in Leeds."), user_id="ana", time="2024-01-01")
    client.add(**stated("lives_in", "York", "I live in York."), user_id="ana", time="2025-01-01")
    page = sign_in()
    visit(page, "memories", user="ana", tab="graph")
    assert sorted(page.locator(".node text").all_text_contents()) == ["Leeds", "York", "ana"]
    assert page.locator(".link path.past").count() == 1
    page.get_by_role("link", name="List").click()
    leeds, york = (page.locator(".memory", has_text=town) for town in ("Leeds", "York"))
    leeds.get_by_text("History").click()
    expect(leeds.locator(".timeline b")).to_have_text(["Active", "Superseded"])

    york.get_by_text("Retract").click()
    page.keyboard.type("a mistake\n")
    expect(york).to_have_count(0)
    assert [memory.value for memory in client.memories(user_id="ana", kind="fact")] == ["Leeds"]

    leeds.get_by_text("History").click()
    expect(leeds.locator(".timeline b")).to_have_text(["Active", "Superseded", "Active"])
    expect(leeds.locator(".timeline li").last).to_contain_text("after this was retracted")
    expect(leeds).not_to_contain_text("a mistake")

    leeds.get_by_text("Trace").click()
    stages = page.locator(".claim").first.locator("h3")
    expect(stages).to_have_text(["Extract", "Classify", "Match", "Evidence", "Decide"])
    expect(page.locator(".turn .text")).to_have_text(["I live in Leeds."])
    expect(page.locator(".verifier").first).to_contain_text("met the threshold of 0.6")


def test_activity_shows_reasons_lag_and_a_dead_letter_to_correct(sign_in, server, client, tenant):
    hold(client, user_id="ana")
    with pytest.raises(InvalidInputError):
        client.publish([{"user_id": "ana", "txet": "I live in Leeds."}])
    client.wait()
    page = sign_in(server.token("admin", tenant=tenant))
    visit(page, "activity")
    expect(page.locator("tr", has_text="Asked to be shared").locator(".figure")).to_have_text("1")
    expect(page.locator(".chart rect[data-tone=pending]")).to_have_count(1)
    expect(page.locator(".lag")).to_contain_text("Extract")
    page.get_by_text("Correct and retry").click()
    page.fill("textarea", json.dumps({"user_id": "ana", "text": "I live in Leeds."}))
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".letter")).to_have_count(0)
    assert "Leeds" in client.recall("Where do I live?", user_id="ana").text


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Kiritimati"])
def test_dates_are_those_of_the_card_in_any_time_zone(sign_in, client, zone):
    times = {"Leeds": "2024-03-01", "York": "2025-06-10T00:30+08:00"}
    for town, time in (times | {"Hull": "2026-02-03T23:30-08:00"}).items():
        client.add(**stated("lives_in", town, f"I live in {town}."), user_id="ana", time=time)
    page = sign_in(timezone_id=zone)
    visit(page, "memories", user="ana")
    periods = ["since 3 Feb 2026", "10 Jun 2025 to 3 Feb 2026", "1 Mar 2024 to 10 Jun 2025"]
    expect(page.locator(".memory")).to_contain_text(periods)
    visit(page, "recall", user="ana", query="Where do I live?")
    expect(page.locator(".card")).to_contain_text("3 February 2026")


def test_no_approval_replaces_a_memory_that_the_reviewer_has_not_seen(sign_in, client):
    def share(user, limit):
        text = f"The expense limit is {limit} euros."
        return hold(client, text, user_id=user)

    first, second, third = share("ana", 400), share("ben", 550), share("cy", 600)
    page = sign_in()
    page.get_by_role("button", name="Select all 3").click()
    page.locator(".selection .primary").click()
    page.locator("dialog .primary").click()
    expect(page.locator("dialog h2")).to_have_text("1 approved.")
    expect(page.locator("dialog li .text")).to_have_text([second.text, third.text])
    page.get_by_role("button", name="Close").click()
    expect(page.locator(".queue .badge")).to_have_text(["Replaces", "Replaces"])
    expect(page.locator(".case .rival")).to_contain_text(first.text)

    page.locator(".queue li input").first.check()
    page.locator(".selection .primary").click()
    expect(page.locator("dialog .rival")).to_have_text([first.text])
    page.get_by_role("button", name="Cancel").click()
    page.keyboard.press("j")
    expect(page.locator(".case h1")).to_have_text(third.text)
    expect(page.locator(".case .rival")).to_contain_text([first.text])
    client.approve(second.id, reviewer="lee")  # What is on the screen is now out of date.
    press_when_ready(page, "a")
    expect(page.locator("#toast")).to_contain_text("Not approved")
    expect(page.locator(".case .rival").last).to_contain_text(second.text)
    press_when_ready(page, "a")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    card = client.recall("What is the expense limit?", user_id="dee").text
    assert [amount in card for amount in ("400", "550", "600")] == [False, False, True]


def test_a_dialog_takes_the_place_of_the_one_before_at_once(sign_in):
    titles = """import("./console/parts.js").then(({tell}) => {
        const shown = () => [...document.querySelectorAll("dialog h2")].map(h => h.textContent);
        tell("first");
        tell("second");
        const open = shown();
        document.querySelector("dialog button").click();
        return [open, shown()];
    })"""
    assert sign_in().evaluate(titles) == [["second"], []]


def test_it_speaks_the_browsers_language_and_both_are_complete(sign_in, client):
    client.add(**stated("lives_in", "杭州", "我住在杭州"), user_id="li")
    page = sign_in(locale="zh-CN")
    visit(page, "memories", user="li", tab="graph")
    expect(page.locator("nav a")).to_have_text(["审核", "记忆", "追踪", "召回", "动态"])
    expect(page.locator(".link text")).to_have_text(["居住地"])
    page.get_by_text("English").click()
    expect(page.locator(".link text")).to_have_text(["lives in"])

    load = "name => import(`./console/words-${name}.js`).then(module => module.default)"
    english, chinese = (page.evaluate(load, name) for name in ("en", "zh"))
    assert english["reasons"].keys() == chinese["reasons"].keys() >= REASONS.keys()
    assert english["details"].keys() == REASONS.keys() <= chinese["details"].keys()
    assert english["after"].keys() == chinese["after"].keys()
    slots = [
        {key: set(re.findall(r"{\w+}", words)) for key, words in language["page"].items()}
        for language in (english, chinese)
    ]
    assert slots[0] | {"refused": {"{what}", "{detail}"}} == slots[1]


def test_signing_in_shows_what_the_token_allows(sign_in, server, tenant):
    page = sign_in("mw_unknown")
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    page.fill("[name=token]", server.token("read", tenant=tenant, user="ana"))
    page.keyboard.press("Enter")
    expect(page.locator("nav a")).to_have_text(["Memories", "Trace", "Recall"])
    page.get_by_text("Sign out").click()
    page.reload()
    expect(page.locator(".sign-in")).to_be_visible()


@pytest.fixture
def other_site(tmp_path):
    """An empty page on another port of this host, which would be sent any cookie of ours."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_another_site_cannot_drive_a_signed_in_console(sign_in, server, client, tenant, other_site):
    held, token = hold(client, user_id="ana"), server.token("review", tenant=tenant)
    console = sign_in(token)
    assert console.context.cookies() == []
    page = console.context.new_page()
    page.goto(other_site)
    send = "([url, options]) => fetch(url, options).then(answer => answer.type, () => 'blocked')"
    verdict = {"method": "POST", "body": json.dumps({"tenant_id": tenant, "id": held.id})}

    def refusals():
        return sum(e.get("route") == "/v1/approve" and e["status"] == 401 for e in server.entries)

    before = refusals()
    for options in (
        {"mode": "no-cors", "credentials": "include"},
        {"headers": {"Authorization": f"Bearer {token}"}},  # Even if it knew the token.
    ):
        assert page.evaluate(send, [f"{server.url}/v1/approve", verdict | options]) == "blocked"
    eventually(lambda: refusals() == before + 2)

    frame = """src => new Promise(onload =>
        document.body.append(Object.assign(document.createElement("iframe"), {src, onload})))"""
    page.evaluate(frame, f"{server.url}/#token={token}")
    assert page.frames[1].locator("#view").count() == 0

    with page.expect_popup() as popup:
        page.evaluate("url => { window.opened = open(url) }", server.url)
    expect(popup.value.locator(".sign-in")).to_be_visible()
    page.wait_for_function("window.opened.closed")  # The opener has lost its hold on it.
    assert [memory.id for memory in client.pending()] == [held.id]


def test_an_empty_queue_names_the_tenants_where_cases_wait(sign_in, server, client, tenant):
    hold(client, user_id="ana")
    page = sign_in(server.operator)
    visit(page, "review", tenant=f"{tenant}-mistyped")
    expect(page.locator("li.tenant").first).to_contain_text("waiting")


def test_on_a_phone_the_verdict_comes_after_the_evidence(sign_in, client):
    hold(client, user_id="ana")
    page = sign_in(viewport={"width": 390, "height": 560})
    page.wait_for_selector(".case h1")
    case, verdict = (page.locator(name).bounding_box() for name in (".case", ".verdict"))
    assert verdict["y"] >= case["y"] + case["height"] - 1

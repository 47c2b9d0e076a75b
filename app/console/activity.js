// Watching the gate: from a day to its reasons to its sentences. Also lag and dead letters.

import { amended, get, link, may, session } from "./api.js";
import { chart, spark, total } from "./chart.js";
import { h } from "./dom.js";
import { deadLetters } from "./letters.js";
import * as parts from "./parts.js";
import { badge, panel } from "./parts.js";
import { withdrawals } from "./reasons.js"; // Written by the server: see http/pages.py.
import * as words from "./words.js";
import { number, reason, t, term } from "./words.js";

const PERIODS = ["7", "30", "90"];
const DAY_MS = 86_400_000;

function daysOf(period) {
  const last = Date.parse(words.serverDay(Date.now()));
  const back = (at) => new Date(last - (period - 1 - at) * DAY_MS).toISOString().slice(0, 10);
  return Array.from({ length: period }, (_, at) => back(at));
}

/** Taking a memory back is not the gate's refusal. */
const sorted = (row) => (withdrawals.includes(row.reason) ? { ...row, outcome: "withdrawn" } : row);

function reasons(rows, days, query) {
  const onDay = (own) => total(own.filter(({ day }) => !query.day || day === query.day));
  const row = (own) => {
    const [{ outcome, reason: code }] = own;
    const chosen = code === query.reason;
    const href = amended({ reason: chosen ? null : code, offset: null });
    return h(
      "tr",
      { "aria-current": chosen && "true" },
      h("td", badge(outcome)),
      h("td", h("a", { href, title: code }, reason(code))),
      h("td", spark(own, days)),
      h("td.figure", number(onDay(own))),
    );
  };
  const groups = [...Map.groupBy(rows, (row) => row.reason).values()].filter(onDay);
  if (groups.length === 0) return h("p.muted", t("noDecisions"));
  return h("table", h("tbody", groups.sort((one, other) => onDay(other) - onDay(one)).map(row)));
}

async function sentences(query, since) {
  const chosen = { tenant_id: session.tenant, reason: query.reason, day: query.day, since };
  const load = (slice) => get("decisions", { ...chosen, ...slice });
  const page = await parts.pageOf(load, parts.offsetIn(query));
  const row = ({ memory, time, reviewer }) =>
    h(
      "li.sentence",
      h("p.text", parts.traceLink(memory, memory.text)),
      h(
        "div.meta",
        badge(memory.kind),
        !session.tenant && h("span", memory.tenant_id),
        h("b", memory.user_id),
        reviewer && h("span", t("by", { name: reviewer })),
        h("time", words.moment(time)),
      ),
    );
  return panel(
    [reason(query.reason), parts.count(page.total)],
    h("p.muted", words.explained(query)),
    parts.pager(page),
    h("ol.rows", page.items.map(row)),
    parts.pager(page),
  );
}

async function health() {
  const operator = may("admin") && session.me.tenant_id == null;
  const { lag, problems } = operator
    ? await get("status")
    : { lag: await get("lag"), problems: [] };
  const cell = ([name, records]) =>
    h(
      "div",
      { "data-tone": records > 0 && "pending" },
      h("dt", term(name)),
      h("dd", number(records)),
    );
  return panel(
    [t("lag"), h("small", t("lagHelp"))],
    problems.map((problem) => h("p.callout", { "data-tone": "rejected" }, problem)),
    h("dl.lag", Object.entries(lag).map(cell)),
  );
}

export async function activity(query, signal) {
  const period = PERIODS.includes(query.days) ? query.days : PERIODS[1];
  const [days, tenant_id] = [daysOf(Number(period)), session.tenant];
  if (!days.includes(query.day)) delete query.day;
  const [found, waiting, said, lag, letters] = await Promise.all([
    get("outcomes", { tenant_id, since: `${days[0]}T00:00` }),
    get("queue", { tenant_id, limit: 0 }),
    query.reason && sentences(query, days[0]),
    health(),
    deadLetters(),
  ]);
  const rows = found.map(sorted);
  const shown = rows.filter(({ day }) => !query.day || day === query.day);
  const tile = (outcome) =>
    h(
      "div.tile",
      { "data-tone": outcome },
      h("b", number(total(shown.filter((row) => row.outcome === outcome)))),
      term(outcome),
    );
  const toQueue = { href: link("review"), "data-tone": "pending" };
  const periods = PERIODS.map((count) => [count, t("lastDays", { count })]);
  const busy = [...new Set(rows.map(({ day }) => day))].sort().reverse();
  const dayOptions = [["", t("everyDay")], ...busy.map((day) => [day, words.day(day)])];
  // On a narrow screen the sentences are below all the reasons.
  const first = () => said.querySelector(".sentence") ?? said;
  const reveal = () => scrollY || first().scrollIntoView({ block: "nearest" });
  if (said) addEventListener("painted", reveal, { signal });
  return [
    parts.filters(
      parts.field(t("period"), parts.choice("days", period, periods)),
      parts.field(t("day"), parts.choice("day", query.day, dayOptions)),
      h(
        "div.tiles.end",
        ["accepted", "rejected", "withdrawn"].map(tile),
        h("a.tile", toQueue, h("b", number(waiting.total)), t("waitingNow")),
      ),
    ),
    h(
      "div.stack",
      panel(
        [t("overTime"), h("small", tenant_id ?? t("allTenants"))],
        rows.length ? chart(rows, days, query.day) : h("p.muted", t("noDecisions")),
      ),
      h(
        "div.two.top",
        panel(
          [t("byReason"), h("small", query.day ? words.day(query.day) : t("byReasonHelp"))],
          reasons(rows, days, query),
        ),
        h("div.stack", said, lag, letters),
      ),
    ),
  ];
}

// Outcomes over time by reason, the pipeline's lag, and dead letters.

import { get, link, may, post, session } from "./api.js";
import { fill, h, svg, toast } from "./dom.js";
import { ask, attempt, badge, field, panel } from "./parts.js";
import { parsed } from "./recall.js";
import { locale, moment, number, reason, t, term } from "./words.js";

const OUTCOMES = ["accepted", "pending", "rejected"];
const PERIODS = [7, 30, 90];
const LETTERS = 20;
const PAYLOAD_SHOWN = 600;
const DAY_MS = 86_400_000;

const total = (rows) => rows.reduce((sum, { count }) => sum + count, 0);
const shortDay = (day) =>
  new Date(day).toLocaleDateString(locale(), { month: "short", day: "numeric", timeZone: "UTC" });

/** The period's days. The server counts in its own zone, which may already be in tomorrow. */
function daysOf(period, rows) {
  const today = new Date().toLocaleDateString("sv");
  const last = Date.parse([today, ...rows.map(({ day }) => day)].sort().at(-1));
  const back = (at) => new Date(last - (period - 1 - at) * DAY_MS).toISOString().slice(0, 10);
  return Array.from({ length: period }, (_, at) => back(at));
}

/** One stacked bar for each day, filling a box. */
function bars(rows, days, { x, y, width, height, most }) {
  const [step, byDay] = [width / days.length, Map.groupBy(rows, ({ day }) => day)];
  return days.map((day, at) => {
    let top = y + height;
    return OUTCOMES.map((outcome) => {
      const count = total((byDay.get(day) ?? []).filter((row) => row.outcome === outcome));
      const tall = count && Math.max(1.5, (count / most) * height);
      const box = { x: x + (at + 0.14) * step, y: (top -= tall), width: step * 0.72, height: tall };
      const title = svg("title", {}, `${shortDay(day)} · ${term(outcome)} ${number(count)}`);
      return count > 0 && svg("rect", { ...box, "data-tone": outcome }, title);
    });
  });
}

const busiest = (rows) => Math.max(...[...Map.groupBy(rows, ({ day }) => day).values()].map(total));

function chart(rows, days) {
  const peak = busiest(rows);
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(peak)) - 1);
  const box = { x: 48, y: 10, width: 1050, height: 150, most: Math.ceil(peak / unit) * unit };
  const rule = (share) => {
    const y = box.y + box.height * (1 - share);
    return [
      svg("line", { x1: box.x, x2: box.x + box.width, y1: y, y2: y }),
      svg("text", { x: box.x - 8, y: y + 4, "text-anchor": "end" }, number(box.most * share)),
    ];
  };
  const every = Math.ceil(days.length / 8);
  const label = (day, at) => {
    const x = box.x + ((at + 0.5) * box.width) / days.length;
    const due = (days.length - 1 - at) % every === 0;
    return due && svg("text", { x, y: 180, "text-anchor": "middle" }, shortDay(day));
  };
  const frame = {
    class: "chart",
    viewBox: "0 0 1120 186",
    role: "img",
    "aria-label": t("overTime"),
  };
  return svg("svg", frame, [0, 0.5, 1].map(rule), bars(rows, days, box), days.map(label));
}

function reasons(rows, days) {
  const groups = [...Map.groupBy(rows, (row) => `${row.outcome} ${row.reason}`).values()];
  const row = (own) => {
    const box = { x: 0, y: 0, width: 180, height: 22, most: busiest(own) };
    return h(
      "tr",
      h("td", badge(own[0].outcome)),
      h("td", { title: own[0].reason }, reason(own[0].reason)),
      h("td", svg("svg", { class: "spark", viewBox: "0 0 180 22" }, bars(own, days, box))),
      h("td.figure", number(total(own))),
    );
  };
  return h("table", h("tbody", groups.sort((one, other) => total(other) - total(one)).map(row)));
}

function drawLetter(letter, redraw) {
  async function retry({ event }) {
    await post("retry", { id: letter.id, event: event === letter.payload ? null : parsed(event) });
    toast(t("retried"));
    redraw();
  }
  function onclick() {
    const editor = h("textarea", { name: "event", rows: 8, "aria-label": t("event") });
    editor.value = letter.payload;
    ask(t("retry"), t("send"), retry, h("p.muted", t("retryHelp")), editor);
  }
  const long = letter.payload.length > PAYLOAD_SHOWN;
  return h(
    "li.letter",
    h("p.text", letter.detail),
    h("pre", Array.from(letter.payload).slice(0, PAYLOAD_SHOWN).join(""), long && "…"),
    h(
      "div.meta",
      h("time", moment(letter.received_at)),
      [letter.tenant_id, letter.user_id, letter.where].map((fact) => fact && h("span", fact)),
      may("admin") && h("button.quiet.end", { onclick }, t("retry")),
    ),
  );
}

async function deadLetters(redraw) {
  const [list, letters] = [h("ol.rows"), []];
  const more = h("button", { onclick: () => attempt(load) }, t("more"));
  async function load() {
    more.disabled = true;
    const query = { limit: LETTERS, after: letters.at(-1)?.id };
    const page = await get("dead-letters", query).finally(() => (more.disabled = false));
    letters.push(...page);
    fill(
      list,
      letters.map((letter) => drawLetter(letter, redraw)),
    );
    more.hidden = page.length < LETTERS;
  }
  await load();
  return panel(t("deadLetters"), letters.length ? [list, more] : h("p.muted", t("noDeadLetters")));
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

export async function activity(query, _, redraw) {
  const period = PERIODS.find((days) => String(days) === query.days) ?? PERIODS[1];
  const since = new Date(Date.now() - (period + 1) * DAY_MS).toISOString();
  const [found, lag, letters] = await Promise.all([
    get("outcomes", { since }),
    health(),
    deadLetters(redraw),
  ]);
  const days = daysOf(period, found);
  const rows = found.filter(({ day }) => day >= days[0]);
  const option = (count) =>
    h("option", { value: count, selected: count === period }, t("lastDays", { count }));
  const onchange = (event) => (location.hash = link("activity", { days: event.target.value }));
  const tile = (outcome) =>
    h(
      "div.tile",
      { "data-tone": outcome },
      h("b", number(total(rows.filter((row) => row.outcome === outcome)))),
      term(outcome),
    );
  const none = () => h("p.muted", t("noDecisions"));
  const scope = h("small", session.me.tenant_id ?? t("allTenants"));
  return [
    h(
      "div.toolbar",
      field(t("period"), h("select", { onchange }, PERIODS.map(option))),
      h("div.tiles.end", OUTCOMES.map(tile)),
    ),
    h(
      "div.stack",
      panel([t("overTime"), scope], rows.length ? chart(rows, days) : none()),
      h(
        "div.two.top",
        panel(t("byReason"), rows.length ? reasons(rows, days) : none()),
        h("div.stack", lag, letters),
      ),
    ),
  ];
}

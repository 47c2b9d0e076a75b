// A user's memories: searched and counted by the server, and corrected or retracted in place.

import { address, amended, get, link, may, post, redraw, remember, whose } from "./api.js";
import { fill, h, toast } from "./dom.js";
import { graph } from "./graph.js";
import * as parts from "./parts.js";
import { claimed, decided, timeline, validity } from "./records.js";
import { findUser } from "./users.js";
import { number, reason, t, term } from "./words.js";

const KINDS = ["fact", "preference", "policy", "skill", "episode"];
const BELIEVED = ["active", "superseded"];

const whyField = () => parts.field(t("why"), parts.input("why"));

function askToRetract(memory) {
  async function retract({ why }) {
    await post("retract", { ...whose(memory.user_id), id: memory.id, reason: why || null });
    toast(t("retracted"));
    redraw();
  }
  const words = [h("blockquote.text", memory.text), h("p.muted", t("retractHelp"))];
  parts.ask(t("retractAsk"), t("retract"), retract, words, whyField());
}

function correction(memory, cancel) {
  const isFact = memory.kind === "fact" && memory.attribute;
  async function correct({ value, why }) {
    const body = { ...whose(memory.user_id), id: memory.id, value, reason: why || null };
    const { decisions } = await post("correct", body);
    if (decisions.some(({ outcome }) => outcome === "accepted")) {
      toast(t("corrected"));
      // A search for the wrong value would not find the right one.
      if (address().query.words) remember({ words: value, offset: null });
    } else parts.tell(t("notCorrected"), decided(decisions));
    redraw();
  }
  const value = parts.input("value", isFact ? memory.value : memory.text, { required: true });
  return parts.form(
    "toolbar.correction",
    correct,
    parts.field(t(isFact ? "rightValue" : "rightText"), value),
    whyField(),
    h("button.primary", t("save")),
    h("button", { type: "button", onclick: cancel }, t("cancel")),
  );
}

function row(memory) {
  const below = h("div.history");
  let open;
  /** A button that shows something below the memory, and hides it again. */
  function opener(label, draw) {
    async function toggle() {
      const content = open === button ? null : await draw(toggle);
      if (open) open.ariaExpanded = "false";
      open = content && button;
      button.ariaExpanded = String(Boolean(content));
      fill(below, content).querySelector("input")?.select();
    }
    const onclick = () => parts.attempt(toggle);
    const button = h("button.quiet", { onclick, "aria-expanded": "false" }, label);
    return button;
  }
  async function history() {
    const trace = await get("trace", { ...whose(memory.user_id), id: memory.id });
    return timeline(trace.changes, memory.user_id);
  }
  const believed = BELIEVED.includes(memory.status) && memory.reason !== "corrected";
  const changes = may("write", "review") && [
    believed && opener(t("correct"), (close) => correction(memory, close)),
    [...BELIEVED, "pending"].includes(memory.status) &&
      h("button.quiet.danger", { onclick: () => askToRetract(memory) }, t("retract")),
  ];
  return h(
    "li.memory",
    { "data-status": memory.status },
    h(
      "div.words",
      h("p.text", memory.text),
      h(
        "div.meta",
        parts.badge(memory.kind),
        memory.status !== "active" && parts.badge(memory.status),
        memory.tier !== "long_term" && parts.badge(memory.tier),
        !believed && memory.reason !== memory.status && h("b", reason(memory.reason)),
        claimed(memory),
        validity(memory),
      ),
    ),
    h("div.actions", opener(t("history"), history), parts.traceLink(memory), changes),
    below,
  );
}

const statusesOf = (show) => ({ believed: BELIEVED, everything: [] })[show] ?? [show];

function tally(counts, kind, show) {
  const statuses = statusesOf(show);
  const wanted = (one) =>
    (!kind || one.kind === kind) && (statuses.length === 0 || statuses.includes(one.status));
  return counts.filter(wanted).reduce((sum, { count }) => sum + count, 0);
}

async function list(user, query) {
  const { kind, words, show = "believed" } = query;
  const chosen = { ...whose(user), query: words, kind, status: statusesOf(show) };
  const load = (slice) => get("browse", { ...chosen, ...slice });
  const page = await parts.pageOf(load, parts.offsetIn(query));
  const { counts, items } = page;

  const groups = ["believed", "everything"];
  const option = (value) => {
    const label = groups.includes(value) ? t(value) : term(value);
    return [value, `${label} (${number(tally(counts, kind, value))})`];
  };
  const shows = [...new Set([...groups, ...counts.map(({ status }) => status), show])];
  const tab = (one) => [
    [one ? term(one, "kinds") : t("allKinds"), " ", parts.count(tally(counts, one, show))],
    amended({ kind: one, offset: null }),
    one === kind,
  ];
  const kinds = [...new Set([undefined, ...KINDS, ...counts.map((one) => one.kind)])];
  const none = parts.empty(
    t(words || kind ? "noMatch" : "noMemories"),
    show === "believed" && t("noMemoriesHelp"),
  );
  return {
    controls: [
      parts.field(t("search"), parts.input("words", words, { type: "search", class: "wide" })),
      parts.field(t("show"), parts.choice("show", show, shows.map(option))),
    ],
    body: h(
      "section.panel.kinds",
      parts.tabs(...kinds.map(tab)),
      items.length ? [h("ol.rows", items.map(row)), parts.pager(page)] : none,
    ),
  };
}

export async function memories(query, signal) {
  const { user, control, instead } = await findUser(query.user);
  const bar = (controls) => parts.filters(control, controls, h("button", t("find")));
  if (!user) return [bar(), instead];
  if (!signal.aborted) remember({ user });
  const drawn = query.tab === "graph";
  const { controls, body } = drawn ? { body: await graph(user, signal) } : await list(user, query);
  const tabs = parts.tabs(
    [t("list"), link("memories", { user }), !drawn],
    [t("graph"), link("memories", { user, tab: "graph" }), drawn],
  );
  return [h("div.heading", bar(controls), tabs), body];
}

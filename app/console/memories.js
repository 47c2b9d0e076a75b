// A user's memories by kind, with their history, the entity graph and retraction.

import { get, link, may, post, whose } from "./api.js";
import { fill, h, toast } from "./dom.js";
import { graph } from "./graph.js";
import * as parts from "./parts.js";
import { reason, t, term } from "./words.js";

const PAGE = 500;
const KINDS = ["fact", "preference", "policy", "skill", "episode"];
const BELIEVED = ["active", "superseded"];
const ENDED = ["rejected", "retracted"];

function retractButton(memory, redraw) {
  async function retract({ why }) {
    await post("retract", { ...whose(memory.user_id), id: memory.id, reason: why || null });
    toast(t("retracted"));
    redraw();
  }
  const onclick = () =>
    parts.ask(
      t("retractAsk"),
      t("retract"),
      retract,
      h("blockquote.text", memory.text),
      h("p.muted", t("retractHelp")),
      parts.field(t("retractReason"), h("input", { name: "why", autocomplete: "off" })),
    );
  return h("button.quiet.danger", { onclick }, t("retract"));
}

function row(memory, redraw) {
  const history = h("div.history", { hidden: true });
  async function toggle() {
    if (history.hidden) {
      const trace = await get("trace", { ...whose(memory.user_id), id: memory.id });
      fill(history, parts.timeline(trace.changes, memory.user_id));
    }
    history.hidden = !history.hidden;
    opener.ariaExpanded = String(!history.hidden);
  }
  const opener = h(
    "button.quiet",
    { onclick: () => parts.attempt(toggle), "aria-expanded": "false" },
    t("history"),
  );
  const ended = ENDED.includes(memory.status);
  return h(
    "li.memory",
    { "data-status": memory.status },
    h(
      "div.words",
      h("p.text", memory.text),
      h(
        "div.meta",
        memory.status !== "active" && parts.badge(memory.status),
        memory.tier !== "long_term" && parts.badge(memory.tier),
        ["pending", "rejected"].includes(memory.status) && h("b", reason(memory.reason)),
        parts.claimed(memory),
        parts.validity(memory),
      ),
    ),
    h(
      "div.actions",
      opener,
      parts.traceLink(memory),
      !ended && may("write", "review") && retractButton(memory, redraw),
    ),
    history,
  );
}

function byKind(all, redraw) {
  const kinds = [...new Set([...KINDS, ...all.map(({ kind }) => kind)])];
  return kinds.map((kind) => {
    const own = all.filter((memory) => memory.kind === kind);
    const rows = own.map((memory) => row(memory, redraw));
    const title = [term(kind, "kinds"), h("span.count", own.length)];
    return own.length > 0 && parts.panel(title, h("ol.rows", rows));
  });
}

export async function memories(query, _, redraw) {
  const { user, control, nobody } = await parts.userField(query.user);
  const everything = query.show === "everything";
  const option = (value) => h("option", { value, selected: value === query.show }, t(value));
  const filter = h(
    "select",
    { name: "show", onchange: () => filter.form.requestSubmit() },
    ["believed", "everything"].map(option),
  );
  const open = (fields) => (location.hash = link("memories", fields));
  const bar = parts.form(
    "toolbar",
    open,
    control,
    parts.field(t("show"), filter),
    h("button", t("open")),
  );
  if (!user) return [bar, nobody];

  const [body, loaded] = [h("div.stack"), []];
  // Each status is paged on its own, so that refusals never crowd out what is believed.
  let cursors = (everything ? ["all"] : BELIEVED).map((status) => ({ status }));
  async function load() {
    const pages = await Promise.all(
      cursors.map((cursor) => get("memories", { ...whose(user), ...cursor, limit: PAGE })),
    );
    loaded.push(...pages.flat());
    loaded.sort((one, other) => new Date(one.recorded_at) - new Date(other.recorded_at));
    cursors = cursors
      .map(({ status }, at) => ({ status, after: pages[at][PAGE - 1]?.id }))
      .filter(({ after }) => after);
    const facts = loaded.filter(({ kind, status }) => kind === "fact" && BELIEVED.includes(status));
    const onclick = (event) => {
      event.target.disabled = true;
      parts.attempt(load).then(() => (event.target.disabled = false));
    };
    fill(
      body,
      loaded.length === 0 && parts.empty(t("noMemories"), !everything && t("noMemoriesHelp")),
      graph(facts, user),
      byKind(loaded, redraw),
      cursors.length > 0 && h("button", { onclick }, t("more")),
    );
  }
  await load();
  return [bar, body];
}

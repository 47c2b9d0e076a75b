// The pieces that several views share.

import { get, link, may, session } from "./api.js";
import { fill, h, spelt, toast } from "./dom.js";
import { attributeName, day, moment, number, reason, subjectName, t, term } from "./words.js";

const USERS_OFFERED = 30;
const CLAIM_FIELDS = "subject attribute value negated intent condition action tool steps location";

export const badge = (code, text = term(code)) => h("span.badge", { "data-tone": code }, text);

export const empty = (title, help) => h("div.empty", h("h2", title), h("p", help));

export const panel = (title, ...children) => h("section.panel", h("h2", title), children);

export const field = (label, control) => h("label.field", h("span", label), control);

export const traceLink = (memory, text = t("trace")) =>
  h("a", { href: link("trace", { user: memory.user_id, id: memory.id }) }, text);

/** Run an action, and show its refusal if there is one. */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message, "rejected");
  }
}

/** A form whose fields go to `submit` as one object. It is sent once at a time. */
export function form(classes, submit, ...children) {
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    await attempt(() => submit(Object.fromEntries(new FormData(event.target))));
    busy = false;
  }
  return h(`form.${classes}`, { onsubmit }, children);
}

/** A dialog that stays open until `submit` succeeds, or it is cancelled. */
export function ask(title, verb, submit, ...children) {
  const box = h("dialog", { onclose: () => box.remove(), "aria-label": title });
  const cancel = h("button", { type: "button", onclick: () => box.close() }, t("cancel"));
  const done = async (fields) => {
    try {
      await submit(fields);
      box.close();
    } catch (error) {
      fill(problem, error.message);
    }
  };
  const problem = h("p.problem", { role: "alert" });
  const buttons = h("div.buttons", cancel, h("button.primary", verb));
  fill(box, form("stack", done, h("h2", title), children, problem, buttons));
  document.getElementById("view").append(box);
  box.showModal();
}

/** The user that a view opens on, and a field that suggests others as one types. */
export async function userField(asked) {
  const options = h("datalist", { id: "users" });
  const choosing = may("review") && !session.me.user_id;
  async function offer(prefix) {
    const query = { tenant_id: session.tenant, prefix, limit: USERS_OFFERED };
    const users = choosing ? await get("users", query) : [];
    fill(
      options,
      users.map((user) => h("option", { value: user, label: spelt(user) })),
    );
    return users;
  }
  const known = await offer("");
  const user = asked ?? session.user ?? known[0];
  if (user) session.user = user;
  const input = h("input", {
    name: "user",
    value: user,
    list: "users",
    required: true,
    readonly: Boolean(session.me.user_id),
    autocomplete: "off",
    oninput: () => attempt(() => offer(input.value)),
  });
  const nobody = choosing
    ? empty(t("noUsers"), t("noUsersHelp"))
    : empty(t("pickUser"), t("pickUserHelp"));
  return { user, nobody, control: field(t("user"), [input, options]) };
}

const holds = ([, value]) =>
  value != null && value !== "" && !(Array.isArray(value) && value.length === 0);

/** Nested values are unrounded: a reviewer approves exactly these. */
function nested(value) {
  if (value === null || typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(nested).join(" · ");
  const parts = Object.entries(value).filter(holds);
  return parts
    .map(([name, part]) =>
      part.constructor === Object
        ? nested(part) && `${name} (${nested(part)})`
        : `${name}: ${nested(part)}`,
    )
    .filter(Boolean)
    .join(" · ");
}

function shown(name, value) {
  if (name === "subject") return subjectName(value);
  if (name === "attribute") return attributeName(value);
  if (["proposer", "effect", "act"].includes(name)) return term(value, "findings");
  if (typeof value === "number") return number(value);
  return value === true ? "✓" : nested(value);
}

/** Names and values, less those that hold nothing. */
export function pairs(values, classes = "pairs") {
  const rows = Object.entries(values).filter((pair) => holds(pair) && pair[1] !== false);
  const row = ([name, value]) =>
    h("div", h("dt", term(name, "fields")), h("dd", shown(name, value)));
  return rows.length > 0 && h(`dl.${classes}`, rows.map(row));
}

/** All of a memory's fields that can reach a card, besides its text. */
export const claimed = (memory) =>
  pairs(Object.fromEntries(CLAIM_FIELDS.split(" ").map((name) => [name, memory[name]])), "chips");

export function validity({ kind, valid_from, valid_to, recorded_at }) {
  const from = day(valid_from ?? recorded_at);
  if (kind === "episode") return from;
  return valid_to ? t("between", { from, to: day(valid_to) }) : t("since", { from });
}

/** Spans count code points, as the server does, and may overlap. */
export function marked(text, spans) {
  const chars = Array.from(text);
  const parts = [];
  let at = 0;
  for (const [start, end] of spans.filter(Boolean).sort((a, b) => a[0] - b[0])) {
    if (end <= at) continue;
    const from = Math.max(at, start);
    parts.push(chars.slice(at, from).join(""), h("mark", chars.slice(from, end).join("")));
    at = end;
  }
  return [parts, chars.slice(at).join("")];
}

/** One event of a conversation. Given `spans`, it is the evidence. */
export function turn(event, spans) {
  const who = event.speaker ?? (event.role === "user" ? event.user_id : term(event.role));
  return h(
    "li.turn",
    { "data-role": event.role, "data-evidence": Boolean(spans) },
    h("div.who", h("b", who), h("time", moment(event.time))),
    h(
      "div.said",
      event.text && h("p.text", marked(event.text, spans ?? [])),
      pairs({ action: event.action, signals: event.signals }, "chips"),
    ),
  );
}

export function timeline(changes, user_id) {
  const step = (change) =>
    h(
      "li",
      { "data-tone": change.status },
      h("b", term(change.status)),
      // A memory that another replaces keeps the reason for which it was accepted.
      change.status !== "superseded" && h("span", reason(change.reason)),
      change.superseded_by && traceLink({ user_id, id: change.superseded_by }, t("replacedBy")),
      change.reviewer && h("span", t("by", { name: change.reviewer })),
      change.note && h("q", change.note),
      h("time", moment(change.recorded_at)),
    );
  return h("ol.timeline", changes.map(step));
}

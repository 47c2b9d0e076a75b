// How decisions, memories, events and their history are shown.

import { h } from "./dom.js";
import { badge, traceLink } from "./parts.js";
import * as words from "./words.js";
import { day, moment, number, reason, t, term } from "./words.js";

const CLAIM_FIELDS =
  "subject attribute value negated intent condition action tool steps location scope";

/** What the gate made of some words, and why. */
export function decided(decisions) {
  const row = (decision) =>
    h(
      "li",
      h("p.text", decision.memory.text),
      h(
        "div.meta",
        badge(decision.outcome),
        traceLink(decision.memory, reason(decision.reason)),
        h("span", words.explained(decision)),
      ),
    );
  return decisions.length ? h("ol.rows", decisions.map(row)) : h("p.muted", t("noClaims"));
}

const holds = ([, value]) =>
  value != null && value !== "" && !(typeof value === "object" && !Object.keys(value).length);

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
  if (name === "subject") return words.subjectName(value);
  if (name === "attribute") return words.attributeName(value);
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
  const from = day(valid_from ?? words.serverDay(recorded_at));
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
    h("div.who", h("b", who), h("time", words.saidAt(event.time))),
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
      // A memory that another replaces or brings back keeps the reason for which it was accepted.
      change.status !== "superseded" && !change.follows && h("span", reason(change.reason)),
      change.superseded_by
        ? traceLink({ user_id, id: change.superseded_by }, t("replacedBy"))
        : change.follows && traceLink({ user_id, id: change.follows }, term(change.cause, "after")),
      change.reviewer && h("span", t("by", { name: change.reviewer })),
      change.note && h("q", change.note),
      h("time", moment(change.recorded_at)),
    );
  return h("ol.timeline", changes.map(step));
}

// Dead letters: each can be corrected and retried, or dismissed.

import { get, may, post, redraw, session } from "./api.js";
import { h, toast } from "./dom.js";
import { ask, field, growing, input, panel, parsed, tell } from "./parts.js";
import { decided } from "./records.js";
import { moment, t, term } from "./words.js";

const LETTERS = 20;
const PAYLOAD_SHOWN = 600;
const ROLES = ["user", "assistant", "system", "tool", "sensor"];
const CELL = /\s*"(?:[^"]|"")*"|[^,;\t|]+/g;
const TIME = /^\d{1,4}[-/.年]\d{1,2}[-/.月]\d[\d\s:.+\-TZ日]*$/;
const PROSE = /\S\s+\S|\p{Script=Han}/u;

function payload({ payload: text }) {
  const chars = Array.from(text);
  return h("pre", chars.slice(0, PAYLOAD_SHOWN).join(""), chars.length > PAYLOAD_SHOWN && "…");
}

function textarea(name, value, more) {
  return Object.assign(h("textarea", { name, ...more }), { value });
}

/** A row of a table comes without its header, so its fields are told by their looks. */
function guessed({ payload: row, user_id, tenant_id }) {
  const cells = Array.from(row.matchAll(CELL), ({ 0: raw, index }) => ({
    value: raw.trim().replace(/^"(.*)"$/s, (_, inner) => inner.replaceAll('""', '"')),
    span: [index, index + raw.length],
  }));
  const [time, role] = [(value) => TIME.test(value), (value) => ROLES.includes(value)].map(
    (test) => cells.find(({ value }) => test(value))?.value,
  );
  const rest = cells.filter(({ value }) => ![user_id, tenant_id, time, role].includes(value));
  const prose = rest.filter(({ value }) => PROSE.test(value));
  // Neighbouring cells of prose are one text, cut by a comma that was not in quotes.
  const cut = prose.length > 1 && cells.indexOf(prose.at(-1)) - cells.indexOf(prose[0]);
  if (cut === prose.length - 1)
    return { time, role, text: row.slice(prose[0].span[0], prose.at(-1).span[1]).trim() };
  const [longest] = rest.toSorted((one, other) => other.value.length - one.value.length);
  return { time, role, text: longest?.value ?? "" };
}

/** The controls to correct a letter with, and how their fields make an event. */
function editor(letter) {
  if (letter.payload.trimStart().startsWith("{"))
    return {
      controls: textarea("event", letter.payload, { rows: 8, "aria-label": t("event") }),
      event: ({ event }) => (event === letter.payload ? null : parsed(event)),
    };
  const { time, role, text } = guessed(letter);
  const option = (value) => h("option", { value, selected: value === role }, term(value));
  return {
    controls: [
      payload(letter),
      h("p.muted", t("rowHelp")),
      field(t("text"), textarea("text", text, { rows: 3 })),
      h(
        "div.two",
        field(t("user"), input("user_id", letter.user_id, { required: true })),
        field(t("role"), h("select", { name: "role" }, ROLES.map(option))),
        field(t("time"), input("time", time, { placeholder: "2031-03-09 14:30" })),
        field(t("session"), input("session_id")),
      ),
      field(t("otherFields"), input("other", "", { placeholder: '{"signals": {"temp": 21}}' })),
    ],
    event: ({ other, ...fields }) => ({ ...fields, ...(other && parsed(other)) }),
  };
}

function askToRetry(letter) {
  const { controls, event } = editor(letter);
  async function retry(fields) {
    const decisions = await post("retry", { id: letter.id, event: event(fields) });
    tell(t("retried"), decided(decisions));
    redraw();
  }
  const help = [h("p.text", letter.detail), h("p.muted", t("retryHelp"))];
  ask(t("retry"), t("send"), retry, help, controls);
}

function askToDismiss(letter) {
  async function dismiss() {
    await post("dismiss", { id: letter.id });
    toast(t("dismissed"));
    redraw();
  }
  ask(t("dismissAsk"), t("dismiss"), dismiss, payload(letter), h("p.muted", t("dismissHelp")));
}

const row = (letter) =>
  h(
    "li.letter",
    h("p.text", letter.detail),
    payload(letter),
    h(
      "div.meta",
      h("time", moment(letter.received_at)),
      [letter.tenant_id, letter.user_id, letter.where].map((fact) => fact && h("span", fact)),
      may("admin") &&
        h(
          "span.end",
          h("button.quiet", { onclick: () => askToRetry(letter) }, t("retry")),
          h("button.quiet.danger", { onclick: () => askToDismiss(letter) }, t("dismiss")),
        ),
    ),
  );

export async function deadLetters() {
  const query = { tenant_id: session.tenant, limit: LETTERS };
  const load = (last) => get("dead-letters", { ...query, after: last?.id });
  const list = await growing(load, row, LETTERS);
  return panel(t("deadLetters"), list || h("p.muted", t("noDeadLetters")));
}

// Try a recall, and see the card exactly as an agent would get it.

import { post, session, whose } from "./api.js";
import { fill, h } from "./dom.js";
import { badge, empty, field, form, panel, traceLink, userField } from "./parts.js";
import { t } from "./words.js";

export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(t("notJson", { cause: error.message }));
  }
}

function drawCard(card, budget, user) {
  // A shared memory's trace belongs to its author, whom this token may not cover.
  const traceable = (item) => item.user_id === user || !session.me.user_id;
  const row = (item) =>
    h(
      "li.memory",
      h("p.text.words", item.text),
      h(
        "div.meta",
        badge(item.kind),
        item.tier !== "long_term" && badge(item.tier),
        traceable(item) && traceLink(item),
      ),
    );
  const used = h(
    "small.end",
    h("meter", { value: card.tokens, max: budget }),
    t("tokens", { used: card.tokens, budget }),
  );
  return [
    panel([t("card"), used], card.text ? h("pre.card", card.text) : h("p.muted", t("cardEmpty"))),
    card.items.length > 0 && panel(t("onCard"), h("ol.rows", card.items.map(row))),
  ];
}

export async function recall(query) {
  const { control } = await userField(query.user);
  const result = h(
    "div.stack",
    { "aria-live": "polite" },
    empty(t("recallIdle"), t("recallIdleHelp")),
  );
  async function submit(fields) {
    session.user = fields.user;
    const budget = Number(fields.budget);
    const card = await post("recall", {
      ...whose(fields.user),
      query: fields.query,
      session_id: fields.session,
      budget,
      now: fields.now && `${fields.now}T12:00`,
      context: fields.context && parsed(fields.context),
    });
    fill(result, drawCard(card, budget, fields.user));
  }
  const input = (name, more) => field(t(name), h("input", { name, autocomplete: "off", ...more }));
  const asking = form(
    "panel.stack",
    submit,
    control,
    input("query", { required: true }),
    h(
      "div.two",
      input("session"),
      input("budget", { type: "number", min: 1, value: 500, required: true }),
    ),
    input("now", { type: "date" }),
    input("context", { placeholder: '{"outside_temp": 33}' }),
    h("button.primary", t("recall")),
  );
  return h("div.recall", asking, result);
}

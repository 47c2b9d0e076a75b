// Try a recall, of now or of the past, and see the card exactly as an agent would get it.

import { go, link, post, redraw, session, whose } from "./api.js";
import { h } from "./dom.js";
import { badge, empty, failure, field, form, input, panel, parsed, traceLink } from "./parts.js";
import { findUser } from "./users.js";
import { t } from "./words.js";

const BUDGET = 500;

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

/** `project=atlas, agent=coder`, or the same as JSON. */
function scopeIn(text) {
  if (text.trim().startsWith("{")) return parsed(text);
  const parts = text.split(/[,，]/).filter((part) => part.trim());
  const pairs = parts.map((part) => part.match(/^\s*(.+?)\s*[=:：]\s*(\S.*?)\s*$/)?.slice(1));
  if (pairs.includes(undefined)) throw new Error(t("badScope"));
  return Object.fromEntries(pairs);
}

async function answer(asked, user) {
  const budget = Number(asked.budget ?? BUDGET);
  const endOf = (day) => day && `${day}T23:59:59.999999`;
  const card = await post("recall", {
    ...whose(user),
    query: asked.query,
    session_id: asked.session,
    budget,
    scope: asked.scope && scopeIn(asked.scope),
    as_of: endOf(asked.trueOn),
    known_at: endOf(asked.knownOn),
    now: asked.now && `${asked.now}T12:00`,
    context: asked.context && parsed(asked.context),
  });
  return drawCard(card, budget, user);
}

export async function recall(asked) {
  const { user, control, instead } = await findUser(asked.user, { strangers: true });
  const entry = (name, more) => field(t(name), input(name, asked[name], more));
  const asking = form(
    "panel.stack",
    (fields) => go(link("recall", fields)),
    control,
    entry("query", { required: true }),
    h("div.two", entry("trueOn", { type: "date" }), entry("knownOn", { type: "date" })),
    entry("scope", { placeholder: "project=atlas" }),
    h(
      "div.two",
      entry("session"),
      entry("budget", { type: "number", min: 1, value: asked.budget ?? BUDGET, required: true }),
    ),
    entry("now", { type: "date" }),
    entry("context", { placeholder: '{"outside_temp": 33}' }),
    h("button.primary", t("recall")),
  );
  let result = user ? empty(t("recallIdle"), t("recallIdleHelp")) : instead;
  if (user && asked.query) result = await answer(asked, user).catch((e) => failure(e, redraw));
  const answered = { "data-answer": Boolean(user && asked.query) };
  return h("div.recall", answered, asking, h("div.stack", result));
}

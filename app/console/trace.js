// An event or a memory through the stages: what each one found, and what happened later.

import { get, link, session, whose } from "./api.js";
import { h } from "./dom.js";
import * as parts from "./parts.js";
import { day, language, moment, number, reason, t, term } from "./words.js";

const [RECENT, SCANNED] = [15, 2000];
const HASH_SHOWN = 8;

const stage = (name, ...findings) => h("li.stage", h("h3", term(name)), findings);

function topScores(scores = []) {
  const best = scores.flatMap(Object.entries).sort((one, other) => other[1] - one[1]);
  return best
    .slice(0, 2)
    .map(([label, score]) => `${term(label, "findings")} ${number(score)}`)
    .join(", ");
}

function decided(decision) {
  if (!decision) return h("p.muted", t("promoted"));
  return [
    h("p", parts.badge(decision.outcome)),
    h("p", parts.traceLink(decision.memory, reason(decision.reason))),
    language() === "en" && h("p.muted", decision.detail),
    parts.pairs({ policy_version: decision.policy_version }),
  ];
}

function drawClaim({ text, extract, classify, match, evidence, decide }) {
  const { valid_from, valid_to } = extract;
  const dated = { valid_from: valid_from && day(valid_from), valid_to: valid_to && day(valid_to) };
  const matched = {
    slot: match.slot?.slice(0, HASH_SHOWN),
    earlier: match.earlier,
    ends: match.ends?.length || null,
  };
  const proposed = { ...extract, ...dated, kind: null, scores: topScores(extract.scores) };
  return h(
    "div.claim",
    h("p.text", parts.badge(classify.kind), " ", text),
    h(
      "ol.stages",
      stage("extract", parts.pairs(proposed)),
      stage("classify", parts.pairs({ ...classify, kind: null, tier: term(classify.tier) })),
      stage("match", parts.pairs(matched)),
      stage("evidence", parts.pairs({ ...evidence, role: term(evidence.role) })),
      stage("decide", decided(decide)),
    ),
  );
}

function drawEvent({ event, recorded_at, extractor, note, claims }) {
  const own = h("a", { href: link("trace", { user: event.user_id, id: event.id }) }, event.id);
  const intake = {
    recorded_at: moment(recorded_at),
    session_id: event.session_id,
    extractor,
    note,
  };
  const spans = claims.map(({ span }) => span);
  return parts.panel(
    [t("event"), h("small", own)],
    h("ol.conversation", parts.turn(event, spans)),
    h("div.meta.intake", h("b", term("intake")), parts.pairs(intake, "chips")),
    claims.length ? claims.map(drawClaim) : h("p.muted", t("noClaims")),
  );
}

async function drawChanges({ memory, changes }, user) {
  const groups = [...Map.groupBy(changes, ({ memory_id }) => memory_id)];
  async function title(id) {
    // Without its words, the id still leads to the memory.
    const changed = await get("memory", { tenant_id: session.tenant, id }).catch(() => null);
    const name = parts.traceLink({ user_id: user, id }, changed?.text ?? id);
    return h("p.text", changed && [parts.badge(changed.kind), " "], name);
  }
  const group = async ([id, own]) => [
    (groups.length > 1 || id !== memory?.id) && (await title(id)),
    parts.timeline(own, user),
  ];
  return groups.length > 0 && parts.panel(t("changes"), await Promise.all(groups.map(group)));
}

async function drawTrace(found, user) {
  const { memory, events, dead_letters } = found;
  const letter = ({ detail, payload }) => [h("p.problem", detail), h("pre", payload)];
  return [
    memory &&
      h(
        "section.panel",
        h("div.meta", parts.badge(memory.kind), parts.badge(memory.status), parts.validity(memory)),
        h("h1.text", memory.text),
      ),
    events.map(drawEvent),
    await drawChanges(found, user),
    dead_letters.length > 0 && parts.panel(t("deadLetters"), dead_letters.map(letter)),
  ];
}

async function recent(user) {
  const all = await get("memories", { ...whose(user), status: "all", limit: SCANNED });
  const row = ({ text, status, event_ids, id, recorded_at }) =>
    h(
      "li.memory",
      h("a.text.words", { href: link("trace", { user, id: event_ids.at(-1) ?? id }) }, text),
      h("div.meta", parts.badge(status), h("time", moment(recorded_at))),
    );
  if (all.length === 0) return parts.empty(t("noMemories"));
  return parts.panel(t("traceRecent"), h("ol.rows", all.slice(-RECENT).reverse().map(row)));
}

export async function trace(query) {
  const { user, control, nobody } = await parts.userField(query.user);
  const id = h("input.wide", { name: "id", value: query.id, autocomplete: "off" });
  const open = (fields) => (location.hash = link("trace", fields));
  const bar = parts.form(
    "toolbar",
    open,
    control,
    parts.field(t("traceId"), id),
    h("button", t("open")),
  );
  if (!user) return [bar, nobody];
  if (!query.id) return [bar, await recent(user)];
  const body = await get("trace", { ...whose(user), id: query.id }).then(
    (found) => drawTrace(found, user),
    (error) => h("div.empty", h("p.problem", { role: "alert" }, error.message)),
  );
  return [bar, h("div.stack", body)];
}

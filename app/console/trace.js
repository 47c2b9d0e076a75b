// An event or a memory through the stages: what each one found, and what happened later.

import { get, link, redraw, session, whose } from "./api.js";
import { h } from "./dom.js";
import * as parts from "./parts.js";
import * as records from "./records.js";
import { findUser } from "./users.js";
import { day, explained, moment, number, reason, t, term } from "./words.js";

const [RECENT, EVENTS_SHOWN] = [15, 10];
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
    h("p.muted.why", explained(decision)),
    records.pairs({ policy_version: decision.policy_version }),
  ];
}

/** The verifier's score, beside the threshold that the gate held it to. */
function verification({ verified, threshold }) {
  if (verified == null) return null;
  if (threshold == null) return records.pairs({ verified });
  const met = verified >= threshold;
  // Rounding must not make a miss look like a tie.
  const score = number(verified) === number(threshold) ? String(verified) : verified;
  const sentence = t(met ? "verifierMet" : "verifierMissed", { score, threshold });
  return h("p.verifier", { "data-tone": met ? "accepted" : "rejected" }, sentence);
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
  const proof = { ...evidence, role: term(evidence.role), verified: null, threshold: null };
  return h(
    "div.claim",
    h("p.text", parts.badge(classify.kind), " ", text),
    h(
      "ol.stages",
      stage("extract", records.pairs(proposed)),
      stage("classify", records.pairs({ ...classify, kind: null, tier: term(classify.tier) })),
      stage("match", records.pairs(matched)),
      stage("evidence", records.pairs(proof), verification(evidence)),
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
    h("ol.conversation", records.turn(event, spans)),
    h("div.meta.intake", h("b", term("intake")), records.pairs(intake, "chips")),
    claims.length ? claims.map(drawClaim) : h("p.muted", t("noClaims")),
  );
}

/** A memory that was said a thousand times has as many events. */
function evidence(events) {
  const onclick = () => more.replaceWith(...evidence(events.slice(EVENTS_SHOWN)));
  const more = h("button", { onclick }, t("more"));
  const drawn = events.slice(0, EVENTS_SHOWN).map(drawEvent);
  return events.length > EVENTS_SHOWN ? [...drawn, more] : drawn;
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
    records.timeline(own, user),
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
        h("div.meta", parts.badge(memory.kind), parts.badge(memory.status), records.validity(memory)),
        h("h1.text", memory.text),
      ),
    evidence(events),
    await drawChanges(found, user),
    dead_letters.length > 0 && parts.panel(t("deadLetters"), dead_letters.map(letter)),
  ];
}

async function recent(user) {
  const { items } = await get("browse", { ...whose(user), limit: RECENT });
  const row = ({ text, status, event_ids, id, recorded_at }) =>
    h(
      "li.memory",
      h("a.text.words", { href: link("trace", { user, id: event_ids.at(-1) ?? id }) }, text),
      h("div.meta", parts.badge(status), h("time", moment(recorded_at))),
    );
  if (items.length === 0) return parts.empty(t("noMemories"));
  return parts.panel(t("traceRecent"), h("ol.rows", items.map(row)));
}

export async function trace(query) {
  const { user, control, instead } = await findUser(query.user);
  const id = parts.input("id", query.id, { class: "wide" });
  const bar = parts.filters(control, parts.field(t("traceId"), id), h("button", t("open")));
  if (!user) return [bar, instead];
  if (!query.id) return [bar, await recent(user)];
  const body = await get("trace", { ...whose(user), id: query.id.trim() }).then(
    (found) => drawTrace(found, user),
    (error) => parts.failure(error, redraw),
  );
  return [bar, h("div.stack", body)];
}

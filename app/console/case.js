// One held memory, with its evidence and what approving it would replace.

import { get, whose } from "./api.js";
import { h, hasUnseen } from "./dom.js";
import { badge, traceLink } from "./parts.js";
import { claimed, turn, validity } from "./records.js";
import { moment, reason, t } from "./words.js";

const EVIDENCE_SHOWN = 3;

/** Only its id, if it has been erased or this token may not read it. */
export const rivalOf = ({ tenant_id }, id) =>
  get("memory", { tenant_id, id }).catch((error) => {
    if (error.code !== "not_found") throw error;
    return { id };
  });

export async function loadCase(memory) {
  const who = whose(memory.user_id);
  const trace = await get("trace", { ...who, id: memory.id });
  if (trace.memory.status !== "pending") return { taken: trace };
  const evidence = trace.events.slice(0, EVIDENCE_SHOWN).map(async ({ event, claims }) => {
    const near = await get("conversation", {
      ...who,
      session_id: event.session_id,
      around: event.id,
    });
    const spans = claims.map((claim) => claim.span);
    const turns = near.length ? near : [event];
    return {
      event,
      turns: turns.map((one) => (one.id === event.id ? turn(event, spans) : turn(one))),
    };
  });
  const rivals = (trace.changes.at(-1)?.conflicts_with ?? []).map((id) =>
    rivalOf(memory, id),
  );
  const [found, conflicts] = await Promise.all([Promise.all(evidence), Promise.all(rivals)]);
  return { evidence: found, conflicts };
}

export function drawCase(memory, { evidence, conflicts }) {
  const effect = memory.tier === "shared" ? "ifShared" : "ifKept";
  const texts = [memory.text, memory.value, ...evidence.map(({ event }) => event.text)];
  const rival = (other) =>
    h(
      "div.rival",
      h("p.text", other.text ?? t("hiddenRival")),
      other.text &&
        h(
          "div.meta",
          badge(other.status),
          other.user_id !== memory.user_id && h("b", other.user_id),
          claimed(other),
          validity(other),
          traceLink(other),
        ),
    );
  const conversation = ({ event, turns }) => [
    h(
      "h2",
      t("evidence"),
      event.session_id && h("small", t("inSession", { session: event.session_id })),
    ),
    h("ol.conversation", turns),
  ];
  return [
    h(
      "div.meta",
      badge(memory.kind),
      memory.tier !== "long_term" && badge(memory.tier),
      h("b", memory.user_id),
      h("time", moment(memory.recorded_at)),
      h("span.end", traceLink(memory, t("fullTrace"))),
    ),
    h("h1.text", memory.text),
    claimed(memory),
    h("p.callout", { "data-tone": "pending" }, h("b", reason(memory.reason)), t(effect)),
    texts.some((text) => text && hasUnseen(text)) &&
      h("p.callout", { "data-tone": "rejected" }, t("unseen")),
    conflicts.length > 0 && [
      h("h2", t("conflicts"), h("small", t("ifReplaces"))),
      conflicts.map(rival),
    ],
    evidence.map(conversation),
  ];
}

// Giving verdicts, one or many, and saying what became of them.

import { post, session } from "./api.js";
import { rivalOf } from "./case.js";
import { fill, h, hasUnseen, toast } from "./dom.js";
import { ask, field, input, tell, traceLink } from "./parts.js";
import { t, term } from "./words.js";

const AT_ONCE = 100;
const [TEXTS_SHOWN, RIVALS_SHOWN] = [5, 50];
const DONE = { approve: "approved", reject: "rejected", reopen: "reopened" };

/** An approval that would replace anything but the memories in `may_replace` is not carried out. */
export const rule = (verdict, ids, note, may_replace = []) =>
  post("verdicts", { tenant_id: session.tenant, verdict, ids, note: note || null, may_replace });

/** Why a verdict was not needed, or not carried out. */
export function overtaken({ result, memory, reviewer }) {
  if (result === "would_replace") return t("wouldReplace");
  if (!memory) return t("caseGone");
  const key = { approved: "approvedBy", rejected_by_reviewer: "rejectedBy" }[memory.reason];
  if (key && reviewer) return t(key, { name: reviewer });
  return t("caseChanged", { status: term(memory.status) });
}

export function report(verdict, ruled) {
  if (ruled.result === "done") toast(t(DONE[verdict]));
  else toast(overtaken(ruled), "pending");
}

const some = (rows, most) =>
  h(
    "ol.rows",
    rows.slice(0, most),
    rows.length > most && h("li.muted", t("andMore", { count: rows.length - most })),
  );

function reportMany(verdict, all) {
  const left = all.filter(({ result }) => result !== "done");
  const done = t(`${verdict}Count`, { count: all.length - left.length });
  if (left.length === 0) return toast(done);
  const row = (one) =>
    h(
      "li",
      one.memory && h("p.text", traceLink(one.memory, one.memory.text)),
      h("p.muted", overtaken(one)),
    );
  tell(done, h("p", t("notDecided", { count: left.length })), some(left.map(row), RIVALS_SHOWN));
}

/** Ask once for a verdict on all of these. Only the replacements that it shows are allowed. */
export async function ruleOnMany(verdict, memories, after) {
  const contested = memories.filter((one) => verdict === "approve" && one.conflicts_with.length);
  const pairs = await Promise.all(
    contested.slice(0, RIVALS_SHOWN).map(async (memory) => {
      const rivals = await Promise.all(memory.conflicts_with.map((id) => rivalOf(memory, id)));
      return { memory, rivals };
    }),
  );
  const shown = pairs.flatMap(({ memory }) => memory.conflicts_with);
  const [progress, all] = [h("p.muted", { role: "status" }), []];
  async function send({ note }) {
    // If a request fails, sending again goes on from there.
    while (all.length < memories.length) {
      fill(progress, t("progress", { done: all.length, total: memories.length }));
      const ids = memories.slice(all.length, all.length + AT_ONCE).map(({ id }) => id);
      all.push(...(await rule(verdict, ids, note, shown)));
    }
    reportMany(verdict, all);
    after();
  }
  const pair = ({ memory, rivals }) =>
    h(
      "li",
      h("p.text", memory.text),
      rivals.map(({ text }) => h("p.text.rival", text ?? t("hiddenRival"))),
    );
  const text = (memory) => h("li.text", memory.text);
  const odd = memories.filter((memory) => hasUnseen(memory.text));
  const shared = verdict === "approve" && memories.filter(({ tier }) => tier === "shared").length;
  ask(
    t(`${verdict}Many`, { count: memories.length }),
    t(verdict),
    send,
    field(t("note"), input("note", "", { maxlength: 8000 })),
    some(memories.map(text), TEXTS_SHOWN),
    shared > 0 && h("p.callout", { "data-tone": "pending" }, t("sharedCount", { count: shared })),
    odd.length > 0 && [
      h("p.callout", { "data-tone": "rejected" }, t("unseen")),
      some(odd.map(text), RIVALS_SHOWN),
    ],
    pairs.length > 0 && [h("h2", t("theseReplace")), h("ol.rows", pairs.map(pair))],
    progress,
  );
}

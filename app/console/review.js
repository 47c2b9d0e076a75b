// The review queue: each held memory with its evidence, and the verdict.

import { get, post, session, whose } from "./api.js";
import { fill, h, hasUnseen, toast } from "./dom.js";
import { attempt, badge, claimed, empty, traceLink, turn, validity } from "./parts.js";
import { moment, reason, t } from "./words.js";

const PAGE = 100;
const POLL_MS = 10_000;
const EVIDENCE_SHOWN = 3;
// A verdict is final, so a double press must not also decide the next case unread.
const SETTLE_MS = 400;

const ids = (memories) => memories.map(({ id }) => id);
const waiting = () => get("pending", { tenant_id: session.tenant, limit: PAGE });

async function loadCase(memory) {
  const who = whose(memory.user_id);
  const trace = await get("trace", { ...who, id: memory.id });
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
    get("memory", { tenant_id: who.tenant_id, id }).catch((error) => {
      if (error.code !== "not_found") throw error; // Erased since.
    }),
  );
  const [found, conflicts] = await Promise.all([Promise.all(evidence), Promise.all(rivals)]);
  return { evidence: found, conflicts: conflicts.filter(Boolean) };
}

function drawCase(memory, { evidence, conflicts }) {
  const effect = memory.tier === "shared" ? "ifShared" : conflicts.length ? "ifReplaces" : "ifKept";
  const texts = [memory.text, memory.value, ...evidence.map(({ event }) => event.text)];
  const rival = (other) =>
    h(
      "div.rival",
      h("p.text", other.text),
      h("div.meta", badge(other.status), claimed(other), validity(other), traceLink(other)),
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
    conflicts.length > 0 && [h("h2", t("conflicts")), conflicts.map(rival)],
    evidence.map(conversation),
  ];
}

export async function review(_, signal) {
  const [root, list, count] = [h("div"), h("ol"), h("span.count")];
  const detail = h("div.case");
  const note = h("input", { placeholder: t("note"), "aria-label": t("note"), maxlength: 8000 });
  const verdict = (verb, key, classes) =>
    h(classes, { onclick: () => decide(verb), "aria-keyshortcuts": key }, t(verb), h("kbd", key));
  const buttons = [
    verdict("reject", "R", "button.danger"),
    verdict("approve", "A", "button.primary"),
  ];
  const keys = h(
    "p.keys",
    h("kbd", "J"),
    h("kbd", "K"),
    h("span", t("move")),
    h("kbd", "N"),
    t("toNote"),
  );
  const desk = h(
    "div.review",
    h("aside.panel.queue", h("h2", t("queue"), count), list, keys),
    h("article.panel", detail, h("div.verdict", note, buttons)),
  );
  let [held, current, armed, deciding] = [[], null, false, false];

  function arm(ready) {
    armed = ready;
    for (const button of buttons) button.disabled = !ready;
  }

  function drawList() {
    const item = (memory) =>
      h(
        "li",
        h(
          "button",
          { onclick: () => select(memory), "aria-current": memory.id === current?.id && "true" },
          h("span.text", memory.text),
          h("span.meta", h("b", memory.user_id), reason(memory.reason)),
        ),
      );
    fill(list, held.map(item));
    fill(count, held.length < PAGE ? held.length : `${PAGE}+`);
    list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  async function select(memory, settle = 0) {
    const chosen = (current = { ...memory });
    arm(false);
    note.value = "";
    drawList();
    detail.ariaBusy = "true";
    const found = await loadCase(memory).catch((error) => error);
    if (current !== chosen) return;
    detail.ariaBusy = "false";
    if (found instanceof Error) return fill(detail, h("p.problem", found.message));
    fill(detail, drawCase(memory, found)).scrollTop = 0;
    if (settle) await new Promise((resolve) => setTimeout(resolve, settle));
    if (current === chosen) arm(true);
  }

  async function refresh(settle) {
    const before = held;
    held = await waiting();
    if (held.length === 0) {
      current = null;
      arm(false);
      return fill(root, empty(t("queueEmpty"), t("queueEmptyHelp")));
    }
    if (!desk.parentNode) fill(root, desk);
    if (!ids(held).includes(current?.id)) {
      const at = Math.max(0, ids(before).indexOf(current?.id));
      await select(held[Math.min(at, held.length - 1)], settle);
    } else if (String(ids(held)) !== String(ids(before))) drawList();
  }

  /** Show new arrivals, as long as the case in hand is still among them. */
  async function relist() {
    const before = held;
    const now = await waiting();
    const changed = String(ids(now)) !== String(ids(held));
    if (deciding || held !== before || !changed || !ids(now).includes(current?.id)) return;
    held = now;
    drawList();
  }

  async function decide(verb) {
    if (!armed || deciding) return;
    deciding = true;
    await attempt(async () => {
      await post(verb, { tenant_id: current.tenant_id, id: current.id, note: note.value || null });
      toast(t(verb === "approve" ? "approved" : "rejected"));
    });
    await attempt(() => refresh(SETTLE_MS));
    deciding = false;
  }

  function move(step) {
    const next = held[held.findIndex(({ id }) => id === current?.id) + step];
    if (next) select(next);
  }

  const actions = {
    a: () => decide("approve"),
    r: () => decide("reject"),
    j: () => move(1),
    k: () => move(-1),
    n: () => note.focus(),
  };
  function onKey(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target === note && ["Enter", "Escape"].includes(event.key)) return note.blur();
    const key = event.key.toLowerCase();
    if (event.target.matches("input") || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    if (!event.repeat || "jk".includes(key)) actions[key]();
  }

  await refresh(0);
  addEventListener("keydown", onKey, { signal });
  // The case in hand is only swapped by its reviewer, or a key meant for it would hit the next.
  const poll = setInterval(() => {
    if (signal.aborted) clearInterval(poll);
    else if (!document.hidden && !deciding)
      (current ? relist() : refresh(SETTLE_MS)).catch(() => {}); // The next one tries again.
  }, POLL_MS);
  return root;
}

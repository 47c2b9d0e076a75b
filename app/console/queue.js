// The queue: a page of held memories, the case in hand, and its verdict.

import { remember } from "./api.js";
import { drawCase, loadCase } from "./case.js";
import { fill, h, toast } from "./dom.js";
import { PAGE, attempt, badge, empty, failure, offsetIn, pageOf, pager } from "./parts.js";
import { selection } from "./selection.js";
import { waitingElsewhere } from "./tenants.js";
import { overtaken, report, rule } from "./verdicts.js";
import { number, reason, t } from "./words.js";

const POLL_MS = 10_000;
// A double press must not also decide the next case unread.
const SETTLE_MS = 400;

const noteKey = ({ id }) => `note ${id}`;
const state = ({ total, items }) => String([total, items.map(({ id }) => id)]);

function whoTook({ memory, changes }) {
  const ruling = changes.findLast(({ reason, reviewer }) => reviewer && reason === memory.reason);
  return overtaken({ memory, reviewer: ruling?.reviewer });
}

/** `load` gives a slice of the filtered queue. */
export async function queue(load, query, signal) {
  const [root, list, count, foot] = [h("div"), h("ol"), h("span.count"), h("div")];
  const detail = h("div.case");
  const note = h("input", {
    placeholder: t("note"),
    "aria-label": t("note"),
    maxlength: 8000,
    oninput: () => sessionStorage.setItem(noteKey(current), note.value),
  });
  const verdict = (verb, key, classes) =>
    h(classes, { onclick: () => decide(verb), "aria-keyshortcuts": key }, t(verb), h("kbd", key));
  const buttons = [
    verdict("reject", "R", "button.danger"),
    verdict("approve", "A", "button.primary"),
  ];
  const hint = (name, ...keys) => [keys.map((key) => h("kbd", key)), h("span", t(name))];
  const keys = h("p.keys", hint("move", "J", "K"), hint("toNote", "N"), hint("toTick", "X"));
  const ticked = selection(load, drawList, () => advance({ settle: SETTLE_MS }));
  const article = h("article.panel", detail, h("div.verdict", note, buttons));
  const side = h("aside.panel.queue", h("h2", t("queue"), count), ticked.bar, list, foot, keys);
  const desk = h("div.review", side, article);
  // `seen` is the case in hand once it is on screen, with what it would replace.
  let [page, current, seen, deciding] = [{ items: [], offset: offsetIn(query) }, null, null, false];
  const held = () => page.items.map(({ memory }) => memory);
  const place = () => held().findIndex(({ id }) => id === current?.id);

  function arm(found) {
    seen = found;
    for (const button of buttons) button.disabled = !found;
  }

  function reveal() {
    const row = list.querySelector("[aria-current]")?.parentNode;
    if (!row) return;
    const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, lowest));
  }

  function drawList() {
    async function open(memory) {
      await select(memory);
      article.scrollIntoView({ block: "nearest" });
    }
    const item = (memory) =>
      h(
        "li",
        ticked.box(memory),
        h(
          "button",
          { onclick: () => open(memory), "aria-current": memory.id === current?.id && "true" },
          h("span.text", memory.text),
          h(
            "span.meta",
            h("b", memory.user_id),
            reason(memory.reason),
            memory.conflicts_with.length > 0 && badge("rejected", t("replaces")),
          ),
        ),
      );
    const top = list.scrollTop;
    fill(list, held().map(item)).scrollTop = top;
    fill(count, number(page.total));
    fill(foot, pager(page));
    ticked.draw(held(), page.total);
  }

  async function select(memory, settle = 0) {
    const chosen = (current = { ...memory });
    arm(null);
    note.value = sessionStorage.getItem(noteKey(memory)) ?? "";
    remember({ offset: page.offset || null, case: memory.id });
    drawList();
    reveal();
    detail.ariaBusy = "true";
    const found = await loadCase(memory).catch((error) => ({ error }));
    if (current !== chosen || signal.aborted) return;
    detail.ariaBusy = "false";
    if (found.taken || found.error?.code === "not_found") {
      toast(found.taken ? whoTook(found.taken) : t("caseGone"), "pending");
      return advance({ settle: SETTLE_MS, without: memory.id });
    }
    const again = () => select(memory);
    if (found.error) return fill(detail, failure(found.error, again));
    fill(detail, drawCase(memory, found)).scrollTop = 0;
    if (settle) await new Promise((resolve) => setTimeout(resolve, settle));
    if (current === chosen) arm(found);
  }

  const gone = new Set();

  /** Load a page, and open the case `wanted`, or else the one `at` its place. */
  async function refresh({ offset = page.offset, wanted = current?.id, at = place(), ...more }) {
    if (more.without) gone.add(more.without);
    let found = await pageOf(load, offset);
    // Verdicts on earlier cases move one towards the front.
    const has = ({ items }) => items.some(({ id }) => id === wanted);
    if (more.returning && wanted && found.offset > 0 && !has(found)) {
      const earlier = await pageOf(load, Math.max(0, found.offset - PAGE));
      if (has(earlier)) found = earlier;
    }
    if (signal.aborted) return;
    page = { ...found, items: found.items.filter(({ id }) => !gone.has(id)) };
    if (page.items.length === 0) {
      current = null;
      arm(null);
      if (query.user || query.words || query.reason) return fill(root, empty(t("noMatch")));
      return fill(root, empty(t("queueEmpty"), t("queueEmptyHelp")), await waitingElsewhere());
    }
    if (!desk.parentNode) fill(root, desk);
    const next = held()[Math.min(Math.max(0, at), page.items.length - 1)];
    await select(held().find(({ id }) => id === wanted) ?? next, more.settle);
  }

  async function advance(options) {
    arm(null);
    const again = () => advance(options);
    await refresh(options).catch((error) => fill(detail, failure(error, again)));
  }

  /** Show new arrivals, as long as the case in hand is still among them. */
  async function relist() {
    const before = page;
    const now = await pageOf(load, page.offset);
    if (deciding || page !== before || !now.items.some(({ id }) => id === current?.id)) return;
    page = now;
    gone.clear();
    if (state(now) !== state(before)) drawList();
  }

  async function decide(verb) {
    if (!seen || deciding) return;
    deciding = true;
    await attempt(async () => {
      const [memory, rivals] = [current, seen.conflicts.map(({ id }) => id)];
      const [ruled] = await rule(verb, [memory.id], note.value, rivals);
      report(verb, ruled);
      if (ruled.result === "done") sessionStorage.removeItem(noteKey(memory));
      if (ruled.result !== "would_replace") ticked.drop(memory);
      await advance({ settle: SETTLE_MS });
    });
    deciding = false;
  }

  function move(step) {
    const [next, offset] = [held()[place() + step], page.offset + step * PAGE];
    if (next) select(next);
    else if (seen && offset > -PAGE && offset < page.total)
      advance({ offset: Math.max(0, offset), wanted: null, at: step > 0 ? 0 : PAGE });
  }

  const actions = {
    a: () => decide("approve"),
    r: () => decide("reject"),
    j: () => move(1),
    k: () => move(-1),
    n: () => note.focus(),
    x: () => ticked.toggle(current),
  };
  function onKey(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || !current) return;
    if (event.target === note && ["Enter", "Escape"].includes(event.key)) return note.blur();
    const key = event.key.toLowerCase();
    const typing = event.target.matches("input:not([type=checkbox]), select");
    if (typing || document.querySelector("dialog[open]") || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    if (!event.repeat || "jk".includes(key)) actions[key]();
  }

  await refresh({ wanted: query.case, returning: true });
  if (query.case && current?.id !== query.case) toast(t("caseLeft"), "pending");
  addEventListener("painted", reveal, { signal });
  addEventListener("keydown", onKey, { signal });
  // The case in hand is only swapped by its reviewer, or a key meant for it would hit the next.
  const poll = setInterval(() => {
    if (signal.aborted) clearInterval(poll);
    else if (!document.hidden && !deciding)
      (current ? relist() : refresh({ settle: SETTLE_MS })).catch(() => {}); // The next one retries.
  }, POLL_MS);
  return root;
}

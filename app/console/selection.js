// The cases that are ticked for one verdict on them all.

import { fill, h } from "./dom.js";
import { attempt } from "./parts.js";
import { ruleOnMany } from "./verdicts.js";
import { t } from "./words.js";

const FETCHED = 500;

/** `load` gives a slice of the queue. `changed` follows a tick, and `decided` a verdict. */
export function selection(load, changed, decided) {
  const [bar, ticked] = [h("div.selection"), new Map()];

  function tick(memories, on) {
    for (const memory of memories) on ? ticked.set(memory.id, memory) : ticked.delete(memory.id);
    changed();
  }
  function checkbox(memories, label) {
    const checked = memories.every(({ id }) => ticked.has(id));
    const onchange = (event) => tick(memories, event.target.checked);
    return h("label.tick", h("input", { type: "checkbox", checked, onchange, "aria-label": label }));
  }
  async function tickAll(total) {
    const all = [];
    for (let offset = 0; offset < total; offset += FETCHED)
      all.push(...(await load({ offset, limit: FETCHED })).items.map(({ memory }) => memory));
    tick(all, true);
  }
  function finish() {
    ticked.clear();
    decided();
  }
  const button = (classes, label, action) => h(classes, { onclick: () => attempt(action) }, label);
  const verdict = (verb, classes) =>
    button(classes, t(verb), () => ruleOnMany(verb, [...ticked.values()], finish));

  function draw(memories, count) {
    const all = () => tickAll(count);
    const none = () => tick([...ticked.values()], false);
    fill(
      bar,
      checkbox(memories, t("tickPage")),
      ticked.size < count && button("button.quiet", t("tickAll", { count }), all),
      ticked.size > 0 && [
        button("button.quiet", t("tickNone"), none),
        h(
          "div.buttons",
          h("b", t("ticked", { count: ticked.size })),
          verdict("reject", "button.danger"),
          verdict("approve", "button.primary"),
        ),
      ],
    );
  }
  return {
    bar,
    draw,
    box: (memory) => checkbox([memory], t("tickCase")),
    toggle: (memory) => tick([memory], !ticked.has(memory.id)),
    drop: ({ id }) => ticked.delete(id),
  };
}

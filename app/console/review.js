// The review view: the filters, and under them the queue or the past verdicts.

import { amended, get, redraw, session } from "./api.js";
import { fill, h } from "./dom.js";
import * as parts from "./parts.js";
import { queue } from "./queue.js";
import { report, rule } from "./verdicts.js";
import { moment, number, reason, t } from "./words.js";

function askToReopen(memory) {
  async function reopen({ note }) {
    report("reopen", (await rule("reopen", [memory.id], note))[0]);
    redraw();
  }
  const words = [h("blockquote.text", memory.text), h("p.muted", t("reopenHelp"))];
  const note = parts.field(t("note"), parts.input("note"));
  parts.ask(t("reopenAsk"), t("reopen"), reopen, words, note);
}

const verdict = ({ memory, outcome, reason: code, reviewer, note, time, reopenable }) =>
  h(
    "li.memory.ruling",
    h(
      "div.words",
      h("p.text", memory.text),
      h(
        "div.meta",
        parts.badge(outcome, reason(code)),
        h("b", memory.user_id),
        reviewer && h("span", t("by", { name: reviewer })),
        h("time", moment(time)),
        note && h("q.text", note),
      ),
    ),
    h(
      "div.actions",
      parts.traceLink(memory),
      reopenable && h("button.quiet", { onclick: () => askToReopen(memory) }, t("reopen")),
    ),
  );

function past(page) {
  if (page.total === 0) return parts.empty(t("noVerdicts"));
  const title = [t("pastVerdicts"), parts.count(page.total)];
  return parts.panel(title, h("ol.rows", page.items.map(verdict)), parts.pager(page));
}

export async function review(query, signal) {
  const isPast = query.tab === "verdicts";
  const { user, words, reason: code } = query;
  const chosen = { tenant_id: session.tenant, user, words, reason: code };
  const reasons = h("span");
  let offered;

  async function load(slice) {
    const page = await (isPast
      ? get("decisions", { ...chosen, verdicts: true, ...slice })
      : get("queue", { ...chosen, ...slice }));
    const counts = Object.entries({ ...(code && { [code]: 0 }), ...page.reasons });
    const options = counts.map(([one, count]) => [one, `${reason(one)} (${number(count)})`]);
    if (String(options) !== offered)
      fill(reasons, parts.choice("reason", code, [["", t("anyReason")], ...options]));
    offered = String(options);
    return page;
  }
  const body = isPast
    ? past(await parts.pageOf(load, parts.offsetIn(query)))
    : await queue(load, query, signal);

  const search = (name, more) => parts.input(name, query[name], { type: "search", ...more });
  const bar = parts.filters(
    parts.field(t("user"), search("user", { placeholder: t("anyPart") })),
    parts.field(t("words"), search("words")),
    parts.field(t("reason"), reasons),
    h("button", t("filter")),
  );
  const tab = (name) => amended({ tab: name, reason: null, offset: null, case: null });
  const tabs = parts.tabs(
    [t("waiting"), tab(null), !isPast],
    [t("pastVerdicts"), tab("verdicts"), isPast],
  );
  return [h("div.heading", bar, tabs), body];
}

// A user's facts as a picture: a tree from the user outwards, in which no two labels overlap.

import { link } from "./api.js";
import { h, spelt, svg } from "./dom.js";
import { panel } from "./parts.js";
import { attributeName, t } from "./words.js";

const MOST_FACTS = 40;
const [ROW, NODE, GAP, MARGIN] = [46, 150, 190, 12];
const USER = "user";

const keyOf = (name) => name.trim().toLowerCase();

/** Nodes with their outgoing links. Facts between the same two nodes share one link. */
function entities(facts, user) {
  const nodes = new Map();
  function node(key, label) {
    if (!nodes.has(key)) nodes.set(key, { label, links: new Map() });
    return nodes.get(key);
  }
  function join(from, to, fact) {
    from.links.set(to, [...(from.links.get(to) ?? []), fact]);
  }
  const subjects = new Set(facts.map(({ subject }) => keyOf(subject)));

  // "user's sister" is whoever the fact `sister` names, or else a node of its own.
  function subjectNode(subject) {
    const [, owner, attribute] = subject.match(/^(.+)'s (.+)$/) ?? [];
    if (!owner || nodes.has(keyOf(subject))) return node(keyOf(subject), subject);
    const named = facts.filter(
      (fact) => fact.subject === owner && fact.attribute === attribute && !fact.negated,
    );
    if (named.length === 1) return valueNode(named[0]);
    join(subjectNode(owner), node(keyOf(subject), attributeName(attribute)), {
      attribute,
      status: "active",
    });
    return node(keyOf(subject));
  }
  // A value is an entity only if something is said of it: two people's ages are not one node.
  function valueNode({ subject, value }) {
    const key = keyOf(value ?? "");
    return node(subjects.has(key) ? key : `${keyOf(subject)}\n${key}`, value ?? "∅");
  }

  node(USER, user).root = true;
  for (const fact of facts) join(subjectNode(fact.subject), valueNode(fact), fact);
  return [...nodes.values()];
}

/** Gives each node a column and a row, and returns how many rows they take. */
function place(nodes) {
  let rows = 0;
  function visit(node) {
    const fresh = [...node.links.keys()].filter((next) => next.column === undefined);
    for (const next of fresh) next.column = node.column + 1;
    fresh.forEach(visit);
    node.row = fresh.length ? (fresh[0].row + fresh.at(-1).row) / 2 : rows++;
  }
  for (const node of nodes.filter(({ links }) => links.size > 0)) {
    if (node.column === undefined) visit(Object.assign(node, { column: 0 }));
  }
  return rows;
}

/** Cut to a width in Latin letters, of which a Chinese character takes two. */
function cut(text, width) {
  const chars = Array.from(spelt(text));
  const end = chars.findIndex((char) => (width -= char > "\u2e80" ? 1.9 : 1) < 0);
  return end < 0 ? chars.join("") : `${chars.slice(0, end).join("")}…`;
}

const left = ({ column }) => MARGIN + column * (NODE + GAP);
const middle = ({ row }) => MARGIN + (row + 0.5) * ROW;
const isPast = ({ status }) => status !== "active";

function drawLink(from, to, facts) {
  const [x1, y1, x2, y2] = [left(from) + NODE, middle(from), left(to), middle(to)];
  const onward = to.column === from.column + 1;
  const d = onward
    ? `M${x1} ${y1}C${x1 + 36} ${y1} ${x1 + 20} ${y2} ${x1 + 56} ${y2}H${x2}`
    : `M${x1} ${y1}C${x1 + 60} ${y1} ${x1 + 60} ${y2 + 12} ${x2 + NODE} ${y2 + 12}`;
  const latest = facts.toSorted((one, other) => isPast(one) - isPast(other)).slice(0, 2);
  const label = (fact, at) => {
    const name = attributeName(fact.attribute);
    const words = cut(fact.negated ? t("not", { attribute: name }) : name, 20);
    const spot = onward
      ? { x: x2 - 8, y: y2 - 6 + at * 20, "text-anchor": "end" }
      : { x: x1 + 50, y: (y1 + y2) / 2 + at * 14 };
    const text = svg("text", { ...spot, class: isPast(fact) && "past" }, words);
    if (!fact.id) return text;
    const href = link("trace", { user: fact.user_id, id: fact.id });
    return svg("a", { href }, svg("title", {}, fact.text), text);
  };
  const path = svg("path", { d, class: facts.every(isPast) && "past" });
  return svg("g", { class: "link" }, path, latest.map(label));
}

function drawNode(node) {
  const [x, y] = [left(node), middle(node)];
  const classes = `node ${node.root ? "root" : node.links.size ? "entity" : ""}`;
  return svg(
    "g",
    { class: classes },
    svg("title", {}, node.label),
    svg("rect", { x, y: y - 15, width: NODE, height: 30, rx: 15 }),
    svg("text", { x: x + NODE / 2, y: y + 4.5, "text-anchor": "middle" }, cut(node.label, 18)),
  );
}

export function graph(all, user) {
  const facts = all.filter(({ subject, attribute }) => subject && attribute);
  if (facts.length === 0) return null;
  const found = entities(facts.slice(-MOST_FACTS), user);
  const height = place(found) * ROW + 2 * MARGIN;
  const nodes = found.filter(({ column }) => column !== undefined);
  const width = Math.max(...nodes.map(left)) + NODE + 60 + MARGIN;
  const links = nodes.map((from) => [...from.links].map(([to, why]) => drawLink(from, to, why)));
  const picture = svg(
    "svg",
    { width, height, "aria-label": t("graph") },
    links,
    nodes.map(drawNode),
  );
  const help = [
    facts.length > MOST_FACTS && h("small", t("graphCut", { count: MOST_FACTS })),
    facts.some(isPast) && h("small", t("graphHelp")),
  ];
  return panel([t("graph"), help], h("div.graph", picture));
}

// A user's facts as a tree of entities around them, in which no two nodes overlap.

import { attributeName } from "./words.js";

const USER = "user";
const MOST_UNFOLDED = 5;
const MENTIONED = { attribute: null, status: "active" };

const keyOf = (name) => name.trim().toLowerCase();

/** Nodes with their outgoing links, the user first. Facts between two nodes share one link. */
function entities(facts, user) {
  const nodes = new Map();
  function node(key, label) {
    if (!nodes.has(key)) nodes.set(key, { key, label, links: new Map() });
    return nodes.get(key);
  }
  function join(from, to, fact) {
    from.links.set(to, [...(from.links.get(to) ?? []), fact]);
  }
  const subjects = new Set(facts.map(({ subject }) => keyOf(subject)));
  const bySlot = Map.groupBy(facts, ({ subject, attribute }) => `${subject}'s ${attribute}`);

  // "user's sister" is whoever the fact `sister` names, or else a node of its own.
  function subjectNode(subject) {
    const [, owner, attribute] = subject.match(/^(.+)'s (.+)$/) ?? [];
    if (!owner || nodes.has(keyOf(subject))) return node(keyOf(subject), subject);
    const named = (bySlot.get(subject) ?? []).filter(({ negated }) => !negated);
    if (named.length === 1) return valueNode(named[0]);
    const unnamed = node(keyOf(subject), attributeName(attribute));
    join(subjectNode(owner), unnamed, { attribute, status: "active" });
    return unnamed;
  }
  // A value is an entity only if something is said of it: two people's ages are not one node.
  function valueNode({ subject, value }) {
    const key = keyOf(value ?? "");
    return node(subjects.has(key) ? key : `${keyOf(subject)}\n${key}`, value ?? "∅");
  }

  node(USER, user);
  for (const fact of facts) join(subjectNode(fact.subject), valueNode(fact), fact);
  return [...nodes.values()];
}

/** Each entity once, by its shortest path. A second link to it ends in a leaf of the same name. */
function grow(first, facts, seen) {
  const branch = (node, why) => ({ key: node.key, label: node.label, facts: why, children: [] });
  const top = branch(first, facts);
  const waiting = [[first, top]];
  seen.add(first);
  for (const [node, parent] of waiting)
    for (const [next, why] of node.links) {
      const child = branch(next, why);
      parent.children.push(child);
      if (!seen.has(next)) waiting.push([next, child]);
      seen.add(next);
    }
  return top;
}

/** Many values of one attribute become one node, with them as children once it is `opened`. */
function folded(node, opened) {
  const groups = [...Map.groupBy(node.children, ({ facts }) => facts[0].attribute)];
  const children = groups.flatMap(([attribute, own]) => {
    const members = () => own.map((child) => folded(child, opened));
    if (own.length <= MOST_UNFOLDED) return members();
    const key = `${node.key}\n${attribute}`;
    const facts = [{ attribute, status: "active" }];
    return { key, facts, folds: own.length, children: opened.has(key) ? members() : [] };
  });
  return { ...node, children };
}

const leaves = ({ children }) => children.reduce((sum, child) => sum + leaves(child), 0) || 1;

/** Give each node a column and a row. The user has 0 and 0, with half of the rest on each side. */
function place(root) {
  const sides = [1, -1].map((way) => ({ way, rows: 0, own: [] }));
  for (const child of root.children) {
    const side = sides[1].rows < sides[0].rows ? sides[1] : sides[0];
    side.own.push(child);
    side.rows += leaves(child);
  }
  for (const { way, rows, own } of sides) {
    let next = (1 - rows) / 2;
    function visit(node, column) {
      for (const child of node.children) visit(child, column + way);
      const ends = [node.children[0], node.children.at(-1)];
      Object.assign(node, { column, row: ends[0] ? (ends[0].row + ends[1].row) / 2 : next++ });
    }
    for (const child of own) visit(child, way);
  }
  return Object.assign(root, { column: 0, row: 0 });
}

/** Whatever no fact ties to the user hangs from them as something they mentioned. */
export function tree(facts, user, opened) {
  const [first, ...others] = entities(facts, user);
  const seen = new Set();
  const root = grow(first, [], seen);
  const named = new Set(others.flatMap(({ links }) => [...links.keys()]));
  for (const node of others.toSorted((one, other) => named.has(one) - named.has(other)))
    if (!seen.has(node) && node.links.size > 0) root.children.push(grow(node, [MENTIONED], seen));
  return place(folded(root, opened));
}

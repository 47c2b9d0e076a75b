// The entity graph: all of a user's facts, drawn around them.

import { address, get, link, redraw, remember, whose } from "./api.js";
import { fill, h, spelt, svg } from "./dom.js";
import { tree } from "./entities.js";
import { count, empty, failure, panel } from "./parts.js";
import { attributeName, number, t, term } from "./words.js";

const [FIRST_FACTS, MORE_FACTS] = [100, 1000];
const [ROW, MARGIN, LETTER] = [54, 6, 7.4];
const BOLD = 1.15; // The user's own label is this much wider.

/** On a phone, the user and both first columns fit the screen. */
function sizes() {
  const room = Math.min(innerWidth, 1240) - 50;
  if (room > 640) return { root: 150, node: 160, gap: 56 };
  return { root: room * 0.22, node: room * 0.32, gap: room * 0.07 - MARGIN };
}

/** Cut to a width in pixels. A Chinese character takes two letters' room. */
function cut(text, width) {
  const chars = Array.from(spelt(text));
  const end = chars.findIndex((char) => (width -= LETTER * (char > "\u2e80" ? 1.8 : 1)) < 0);
  return end < 0 ? chars.join("") : `${chars.slice(0, end - 1).join("")}…`;
}

const isPast = ({ status }) => status !== "active";
const traced = (fact, ...children) =>
  fact?.id
    ? svg("a", { href: link("trace", { user: fact.user_id, id: fact.id }) }, children)
    : children;

function relation({ attribute, negated }) {
  const name = attribute ? attributeName(attribute) : t("mentioned");
  return negated ? t("not", { attribute: name }) : name;
}

function picture(root, toggle) {
  const size = sizes();
  const width = ({ column }) => (column ? size.node : size.root);
  const x = ({ column }) =>
    column * (size.node + size.gap) + (Math.sign(column) * (size.root - size.node)) / 2;
  const y = ({ row }) => row * ROW;
  const room = (node) => (width(node) - 8) / (node.column ? 1 : BOLD);
  const current = ({ facts }) => facts.toSorted((one, other) => isPast(one) - isPast(other));

  function drawLink(from, to) {
    const way = Math.sign(to.column);
    const [x1, x2] = [x(from) + (way * width(from)) / 2, x(to) - (way * width(to)) / 2];
    const d = `M${x1} ${y(from)}C${x2} ${y(from)} ${x1} ${y(to)} ${x2} ${y(to)}`;
    const past = to.facts.every(isPast) && "past";
    const holding = to.facts.filter((fact) => past || !isPast(fact));
    const words = [...new Set(holding.map(relation))].join(", ");
    const label = svg("text", { x: x(to), y: y(to) - 19, class: past }, cut(words, size.node));
    return svg("g", { class: "link" }, svg("path", { d, class: past }), label);
  }
  function drawNode(node) {
    const sign = node.children.length ? "−" : "+";
    const label = node.folds ? `${sign} ${number(node.folds)}` : node.label;
    const box = { x: x(node) - width(node) / 2, y: y(node) - 15, width: width(node), height: 30 };
    const shapes = [
      svg("title", {}, [label, ...node.facts.map(({ text }) => text)].filter(Boolean).join("\n")),
      svg("rect", { ...box, rx: 15 }),
      svg("text", { x: x(node), y: y(node) + 4.5 }, cut(label, room(node))),
    ];
    if (node.folds) {
      const onclick = () => toggle(node.key);
      const onkeydown = ({ key }) => key === "Enter" && onclick();
      const button = { role: "button", tabindex: 0, "data-key": node.key, onclick, onkeydown };
      return svg("g", { class: "node fold", ...button }, shapes);
    }
    const sort = node.column ? (node.children.length ? "entity" : "") : "root";
    return svg("g", { class: `node ${sort}` }, traced(current(node)[0], shapes));
  }

  const nodes = [root];
  for (const node of nodes) for (const child of node.children) nodes.push(child);
  const reach = (measure) => nodes.reduce((most, node) => Math.max(most, measure(node)), 0);
  const across = 2 * (reach((node) => Math.abs(x(node)) + width(node) / 2) + MARGIN);
  const down = 2 * (reach((node) => Math.abs(y(node))) + ROW);
  const viewBox = `${-across / 2} ${-down / 2} ${across} ${down}`;
  return svg(
    "svg",
    { width: across, height: down, viewBox, "aria-label": t("graph") },
    nodes.map((from) => from.children.map((to) => drawLink(from, to))),
    nodes.map(drawNode),
  );
}

/** The newest facts are drawn at once, and the rest as they arrive. */
export async function graph(user, signal) {
  const chosen = { ...whose(user), kind: "fact", status: ["active", "superseded"] };
  const first = await get("browse", { ...chosen, limit: FIRST_FACTS });
  if (first.total === 0) return empty(t("noFacts"));
  const facts = new Map(first.items.map((fact) => [fact.id, fact]));
  const opened = new Set(address().query.open?.split("\t"));
  const frame = h("div.graph", { tabindex: 0, "aria-busy": String(first.total > facts.size) });

  /** Scroll an element to the middle of the frame. */
  function centre(element = frame.querySelector(".root")) {
    const [inner, outer] = [element, frame].map((one) => one.getBoundingClientRect());
    frame.scrollBy(
      inner.x + inner.width / 2 - outer.x - frame.clientWidth / 2,
      inner.y + inner.height / 2 - outer.y - frame.clientHeight / 2,
    );
  }
  function draw() {
    const whole = [...facts.values()].filter(({ subject, attribute }) => subject && attribute);
    fill(frame, picture(tree(whole.reverse(), user, opened), toggle));
    centre();
  }
  function toggle(key) {
    if (!opened.delete(key)) opened.add(key);
    remember({ open: [...opened].join("\t") });
    draw();
    const fold = [...frame.querySelectorAll(".fold")].find(({ dataset }) => dataset.key === key);
    fold.focus({ preventScroll: true });
    centre(fold);
  }
  async function complete() {
    draw();
    for (let offset = FIRST_FACTS; offset < first.total && !signal.aborted; offset += MORE_FACTS) {
      const { items } = await get("browse", { ...chosen, offset, limit: MORE_FACTS });
      for (const fact of items) facts.set(fact.id, fact);
      draw();
    }
  }
  const painted = () =>
    complete()
      .catch((error) => fill(frame, failure(error, redraw)))
      .then(() => (frame.ariaBusy = "false"));
  addEventListener("painted", painted, { signal });
  const home = h("button.quiet.end", { onclick: () => centre() }, t("centre"));
  return panel([term("fact", "kinds"), count(first.total), h("small", t("graphHelp")), home], frame);
}

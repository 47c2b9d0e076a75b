// Builds the page. A string only ever becomes a text node, and the page's policy (Trusted Types)
// refuses every way of turning one into markup.

// Whole emoji come first, so that their joiners and selectors are left alone.
const UNSEEN =
  /(\p{RGI_Emoji})|([\u{e0020}-\u{e007e}]+)|[[\p{Cc}\p{Cf}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[ \n\t\u3000]]/gv;
const TAG_OFFSET = 0xe0000;

/** Text in pieces, each `[shown, unseen]`, with characters that draw nothing spelt out. */
function pieces(text) {
  const found = [];
  let at = 0;
  for (const match of text.matchAll(UNSEEN)) {
    if (match[1]) continue;
    const points = Array.from(match[0], (char) => char.codePointAt(0));
    // Tag characters mirror ASCII: a model reads them as words, so the reviewer must too.
    const name = match[2]
      ? `TAGS “${points.map((point) => String.fromCharCode(point - TAG_OFFSET)).join("")}”`
      : `U+${points[0].toString(16).toUpperCase().padStart(4, "0")}`;
    found.push([text.slice(at, match.index), false], [name, true]);
    at = match.index + match[0].length;
  }
  return [...found, [text.slice(at), false]];
}

export const hasUnseen = (text) => pieces(text).length > 1;

/** For places that cannot hold elements, such as a drawing. */
export const spelt = (text) =>
  pieces(text)
    .map(([shown, unseen]) => (unseen ? `‹${shown}›` : shown))
    .join("");

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function dress(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return element;
}

/** Replace an element's children. Lists are flattened, and absent values left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) {
    if (child instanceof Node) element.append(child);
    else
      for (const [shown, unseen] of pieces(String(child)))
        element.append(unseen ? Object.assign(h("span.unseen"), { textContent: shown }) : shown);
  }
  return element;
}

const isAttributes = (value) => value?.constructor === Object;

/** `h("p.note", { id: "x" }, "text", child)`. The attributes are optional. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = dress(document.createElement(tag), isAttributes(rest[0]) ? rest.shift() : {});
  element.classList.add(...classes);
  return fill(element, rest);
}

export function svg(tag, attributes, ...children) {
  const element = dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  for (const child of present(children))
    element.append(child instanceof Node ? child : spelt(String(child)));
  return element;
}

let fading;

export function toast(message, tone = "accepted") {
  clearTimeout(fading);
  const box = fill(document.getElementById("toast"), h("p", { "data-tone": tone }, message));
  fading = setTimeout(() => fill(box), tone === "accepted" ? 3500 : 9000);
}

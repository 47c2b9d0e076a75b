// The controls that several views share: forms, dialogs and pages.

import { amended, go, link } from "./api.js";
import { fill, h, toast } from "./dom.js";
import { number, t, term } from "./words.js";

export const PAGE = 50;

export const badge = (code, text = term(code)) => h("span.badge", { "data-tone": code }, text);

export const empty = (title, help) => h("div.empty", h("h2", title), h("p", help));

export const panel = (title, ...children) => h("section.panel", h("h2", title), children);

export const field = (label, control) => h("label.field", h("span", label), control);

export const input = (name, value, more) =>
  h("input", { name, value, autocomplete: "off", ...more });

export const count = (amount) => h("span.count", number(amount));

export const traceLink = ({ tenant_id, user_id, id }, text = t("trace")) =>
  h("a", { href: link("trace", { tenant: tenant_id, user: user_id, id }) }, text);

/** What went wrong, and a way to try again. */
export const failure = (error, again) =>
  h(
    "div.empty",
    h("p.problem", { role: "alert" }, error.message),
    h("button", { onclick: again }, t("again")),
  );

export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(t("notJson", { cause: error.message }));
  }
}

/** A list to choose from, of `[value, label]` pairs. A choice sends its form. */
export function choice(name, chosen, options) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  const onchange = (event) => event.target.form.requestSubmit();
  return h("select", { name, onchange }, options.map(option));
}

/** A form whose fields go into the address. Its list then starts again from the top. */
export const filters = (...children) =>
  form("toolbar", (fields) => go(amended({ offset: null, case: null, ...fields })), children);

/** Links between the parts of one view, each `[label, address, is it open]`. */
export const tabs = (...all) =>
  h(
    "div.tabs",
    all.map(([label, href, open]) => h("a", { href, "aria-current": open && "true" }, label)),
  );

export const offsetIn = (query) => (/^\d{1,9}$/.test(query.offset) ? Number(query.offset) : 0);

/** A page of a counted list. If the list has shrunk and ends before it, its last page. */
export async function pageOf(load, offset) {
  const page = await load({ offset, limit: PAGE });
  if (page.items.length > 0 || offset === 0) return { ...page, offset };
  const last = Math.floor((page.total - 1) / PAGE) * PAGE;
  return pageOf(load, Math.max(0, Math.min(last, offset - PAGE)));
}

export function pager({ offset, total, items }) {
  const step = (sign, name, to, possible) => {
    const href = possible && amended({ offset: to || null, case: null });
    return h("a", { href, "aria-label": t(name), title: t(name) }, sign);
  };
  const end = offset + items.length;
  return (
    total > PAGE &&
    h(
      "div.pager",
      step("«", "firstPage", 0, offset > 0),
      step("‹", "previousPage", Math.max(0, offset - PAGE), offset > 0),
      h("span", t("range", { from: offset + 1, to: end, total })),
      step("›", "nextPage", end, end < total),
      step("»", "lastPage", Math.floor((total - 1) / PAGE) * PAGE, end < total),
    )
  );
}

/** A list that grows by `size` rows at a time. `load` is given the last item so far. */
export async function growing(load, row, size, first) {
  const [list, more] = [h("ol.rows"), h("button", { onclick: () => attempt(next) }, t("more"))];
  let last;
  function add(items) {
    last = items.at(-1);
    list.append(...items.map(row));
    more.hidden = items.length < size;
  }
  async function next() {
    more.disabled = true;
    add(await load(last).finally(() => (more.disabled = false)));
  }
  add(first ?? (await load()));
  return list.children.length > 0 && [list, more];
}

/** Run an action, and show its refusal if there is one. */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message, "rejected");
  }
}

/** A form whose fields go to `submit` as one object. It is sent once at a time. */
export function form(classes, submit, ...children) {
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    await attempt(() => submit(Object.fromEntries(new FormData(event.target))));
    busy = false;
  }
  return h(`form.${classes}`, { onsubmit }, children);
}

/** The browser reports a closing a frame late, so the dialog leaves the page without waiting. */
function dismiss(box) {
  box?.close();
  box?.remove();
}

/** Open a dialog, in place of any other. */
function dialog(title, draw) {
  dismiss(document.querySelector("dialog"));
  const close = () => dismiss(box);
  const box = h("dialog", { onclose: close, "aria-label": title });
  const closer = (label) => h("button", { type: "button", onclick: close }, label);
  document.body.append(fill(box, draw(close, closer)));
  addEventListener("hashchange", close, { once: true });
  box.showModal();
}

/** A dialog that stays open until `submit` succeeds, or it is cancelled. */
export const ask = (title, verb, submit, ...children) =>
  dialog(title, (close, closer) => {
    const [problem, send] = [h("p.problem", { role: "alert" }), h("button.primary", verb)];
    async function done(fields) {
      send.disabled = true;
      try {
        await submit(fields);
        close();
      } catch (error) {
        fill(problem, error.message);
      }
      send.disabled = false;
    }
    const buttons = h("div.buttons", closer(t("cancel")), send);
    return form("stack", done, h("h2", title), children, problem, buttons);
  });

export const tell = (title, ...children) =>
  dialog(title, (_, closer) =>
    h("div.stack", h("h2", title), children, h("div.buttons", closer(t("close")))),
  );

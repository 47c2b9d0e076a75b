// The shell: signing in, the bar, and which view the address asks for.

import { activity } from "./activity.js";
import { get, link, may, session } from "./api.js";
import { fill, h } from "./dom.js";
import { memories } from "./memories.js";
import { field, form } from "./parts.js";
import { recall } from "./recall.js";
import { review } from "./review.js";
import { trace } from "./trace.js";
import { locale, switchLanguage, t } from "./words.js";

// A view takes the address's query, a signal that ends with it, and a way to draw it afresh.
const VIEWS = [
  { name: "review", draw: review, allowed: () => may("review") },
  { name: "memories", draw: memories, allowed: () => may("read") },
  { name: "trace", draw: trace, allowed: () => may("read") },
  { name: "recall", draw: recall, allowed: () => may("read") },
  { name: "activity", draw: activity, allowed: () => may("review") && !session.me.user_id },
];

const main = document.getElementById("view");
let showing = new AbortController();

function drawBar(views, current) {
  const tab = ({ name }) =>
    h("a", { href: link(name), "aria-current": name === current && "page" }, t(name));
  const change = (action) => () => {
    action();
    show();
  };
  const tenant = h("input", {
    value: session.me && session.tenant,
    size: 10,
    onchange: change(() => {
      session.tenant = tenant.value.trim();
      history.replaceState(null, "", link(current));
    }),
  });
  const me = session.me;
  fill(
    document.getElementById("bar"),
    h("span.brand", h("img", { src: "console/icon.svg", alt: "" }), "memweir"),
    h("nav", views.map(tab)),
    h(
      "div.account",
      me && h("label", t("tenant"), me.tenant_id == null ? tenant : h("b", me.tenant_id)),
      h("button.quiet", { onclick: change(switchLanguage) }, t("otherLanguage")),
      me && h("b.name", me.name),
      me && h("button.quiet", { onclick: change(() => (session.secret = null)) }, t("signOut")),
    ),
  );
}

function signIn(refused) {
  const submit = ({ token }) => {
    session.secret = token.trim().split("#token=").pop();
    show();
  };
  const input = h("input", {
    name: "token",
    type: "password",
    required: true,
    autocomplete: "off",
  });
  drawBar([]);
  fill(
    main,
    form(
      "panel.stack.sign-in",
      submit,
      h("h1", t("signIn")),
      h("p.muted", t("signInHelp")),
      h("pre", "memweir token create NAME --scopes review"),
      field(t("token"), input),
      refused && h("p.problem", { role: "alert" }, t("badToken")),
      h("button.primary", t("signIn")),
    ),
  );
  input.focus();
}

async function show() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  document.documentElement.lang = locale();
  // A link's token is in the fragment, which no server or log sees. Take it off the address.
  if (location.hash.startsWith("#token=")) {
    session.secret = location.hash.slice("#token=".length);
    history.replaceState(null, "", "#/");
  }
  if (!session.secret) return signIn(false);
  main.ariaBusy = "true";
  try {
    const me = session.me ?? (await get("me"));
    if (signal.aborted) return;
    session.me = me;
    const address = new URL(location.hash.replace(/^#\/*/, "/"), location.origin);
    const views = VIEWS.filter((view) => view.allowed());
    const view = views.find(({ name }) => `/${name}` === address.pathname) ?? views[0];
    drawBar(views, view?.name);
    if (!view) throw new Error(t("noViews"));
    document.title = `${t(view.name)} · memweir`;
    const page = await view.draw(Object.fromEntries(address.searchParams), signal, show);
    if (!signal.aborted) fill(main, page);
  } catch (error) {
    const again = h("button", { onclick: show }, t("again"));
    const problem = h("p.problem", { role: "alert" }, error.message);
    if (!signal.aborted) fill(main, h("div.empty", problem, again));
  } finally {
    if (showing.signal === signal) main.ariaBusy = "false";
  }
}

addEventListener("hashchange", show);
addEventListener("signedout", () => {
  showing.abort();
  session.secret = null;
  signIn(true);
});
show();

// The shell: signing in, the bar, and which view the address asks for.

import { activity } from "./activity.js";
import { address, get, go, link, may, remember, session } from "./api.js";
import { fill, h } from "./dom.js";
import { memories } from "./memories.js";
import { failure, field, form } from "./parts.js";
import { recall } from "./recall.js";
import { review } from "./review.js";
import { chooseTenant, tenantBox } from "./tenants.js";
import { trace } from "./trace.js";
import { language, locale, switchLanguage, t, useZone } from "./words.js";

// A view takes the address's query, and a signal that ends with it.
const VIEWS = [
  { name: "review", draw: review, allowed: () => may("review") },
  { name: "memories", draw: memories, allowed: () => may("read") },
  { name: "trace", draw: trace, allowed: () => may("read") },
  { name: "recall", draw: recall, allowed: () => may("read") },
  {
    name: "activity",
    draw: activity,
    allowed: () => may("review") && !session.me.user_id,
    spansTenants: true,
  },
];

const [bar, main] = ["bar", "view"].map((id) => document.getElementById(id));
let showing = new AbortController();
let barFor;

function pointTabs(tenant) {
  for (const tab of bar.querySelectorAll("nav a")) tab.href = link(tab.dataset.view, { tenant });
}

/** The bar's elements stay, or a click that began on one of them would be lost. */
function drawBar(views, current) {
  const me = session.me;
  const change = (action) => () => {
    action();
    show();
  };
  const switchTenant = (tenant) => go(link(address().view, { tenant }));
  const key = JSON.stringify([me, language()]);
  if (key !== barFor)
    fill(
      bar,
      h("span.brand", h("img", { src: "console/icon.svg", alt: "" }), "memweir"),
      h(
        "nav",
        views.map(({ name }) => h("a", { "data-view": name }, t(name))),
      ),
      h(
        "div.account",
        me && tenantBox(pointTabs, switchTenant),
        h("button.quiet", { onclick: change(switchLanguage) }, t("otherLanguage")),
        me && h("b.name", me.name),
        me && h("button.quiet", { onclick: change(() => (session.secret = null)) }, t("signOut")),
      ),
    );
  barFor = key;
  if (!me) return;
  pointTabs(session.tenant);
  for (const tab of bar.querySelectorAll("nav a"))
    tab.ariaCurrent = tab.dataset.view === current ? "page" : null;
  for (const box of bar.querySelectorAll("input")) box.value = session.tenant ?? "";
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

// A view is drawn after the browser would have restored its place, so the place is kept here.
history.scrollRestoration = "manual";
const scrolled = new Map();
let visit;

function paint(page) {
  const focused = main.contains(document.activeElement) && document.activeElement.name;
  fill(main, page);
  if (focused) main.querySelector(`[name="${focused}"]`)?.focus({ preventScroll: true });
  if (!history.state) history.replaceState(Math.random(), "");
  visit = history.state;
  scrollTo(0, scrolled.get(visit) ?? 0);
  dispatchEvent(new Event("painted"));
}

async function show() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  scrolled.set(visit, scrollY);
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
    useZone(me.timezone);
    const views = VIEWS.filter((view) => view.allowed());
    const view = views.find(({ name }) => name === address().view) ?? views[0];
    drawBar(views, view?.name);
    if (!view) throw new Error(t("noViews"));
    history.replaceState(history.state, "", link(view.name, address().query));
    document.title = `${t(view.name)} · memweir`;
    const { tenant, list } = session.tenant || view.spansTenants ? {} : await chooseTenant();
    if (signal.aborted) return;
    if (tenant) {
      remember({ tenant });
      drawBar(views, view.name);
    }
    const page = list ?? (await view.draw(address().query, signal));
    if (!signal.aborted) paint(page);
  } catch (error) {
    if (!signal.aborted) fill(main, failure(error, show));
  } finally {
    if (showing.signal === signal) main.ariaBusy = "false";
  }
}

addEventListener("hashchange", show);
addEventListener("redraw", show);
addEventListener("signedout", () => {
  showing.abort();
  session.secret = null;
  signIn(true);
});
show();

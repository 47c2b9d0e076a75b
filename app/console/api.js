// The /v1 routes. The token is kept for this tab only, and is never a cookie.

import { t, term } from "./words.js";

export const session = {
  me: null,
  get secret() {
    return sessionStorage.getItem("token");
  },
  set secret(secret) {
    if (secret) sessionStorage.setItem("token", secret);
    else sessionStorage.clear();
    this.me = null;
  },
  /** The token's, or else the one in the address. Null stands for all. */
  get tenant() {
    return this.me.tenant_id ?? (address().query.tenant || null);
  },
  /** The user last looked at in this tenant. */
  get user() {
    return this.me.user_id ?? sessionStorage.getItem(`user ${this.tenant}`);
  },
  set user(user) {
    sessionStorage.setItem(`user ${this.tenant}`, user);
  },
};

/** Whether the token has any of these scopes. The server decides; this only tidies the page. */
export function may(...scopes) {
  const held = session.me.scopes;
  const has = (scope) => held.includes(scope) || (scope === "read" && held.includes("review"));
  return held.includes("admin") || scopes.some(has);
}

export class Refusal extends Error {
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

async function request(route, options) {
  let response;
  try {
    const headers = { Authorization: `Bearer ${encodeURIComponent(session.secret)}` };
    response = await fetch(`v1/${route}`, { ...options, headers, credentials: "omit" });
  } catch {
    throw new Refusal("unreachable", t("unreachable"));
  }
  const body = await response.json().catch(() => null);
  if (response.ok) return body;
  if (response.status === 401) dispatchEvent(new Event("signedout"));
  if (!body?.detail) throw new Refusal("unreachable", `${t("unreachable")} (${response.status})`);
  throw new Refusal(body.error, t("refused", { what: term(body.error, "errors"), ...body }));
}

/** Fields as a query string. A list repeats its name, and what is absent is left out. */
function encoded(fields) {
  const pairs = Object.entries(fields).flatMap(([name, all]) => [all].flat().map((v) => [name, v]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
}

export const get = (route, query = {}) => request(`${route}?${encoded(query)}`);

export const post = (route, body) => request(route, { method: "POST", body: JSON.stringify(body) });

export const whose = (user_id) => ({ tenant_id: session.tenant, user_id });

// All that a view shows is in its address, so Back, a reload and a pasted link return to it.

export function address() {
  const [, view, query] = location.hash.match(/^#?\/*([^?]*)\??(.*)/);
  return { view, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** The address of one of the console's views. Opening one never changes anything. */
export function link(view, query = {}) {
  const tenant = session.me.tenant_id ? null : (query.tenant ?? session.tenant);
  return `#/${view}?${encoded({ ...query, tenant })}`;
}

/** The present address, with these fields changed. */
export const amended = (fields) => link(address().view, { ...address().query, ...fields });

/** Note where the reader is, with no step in the history and no new drawing. */
export const remember = (fields) => history.replaceState(history.state, "", amended(fields));

export const redraw = () => dispatchEvent(new Event("redraw"));

export function go(href) {
  if (href === location.hash) redraw();
  else location.hash = href;
}

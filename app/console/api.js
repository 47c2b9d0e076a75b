// The /v1 routes. The token is kept for this tab only, and is never a cookie.

import { t } from "./words.js";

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
  get tenant() {
    return this.me.tenant_id ?? sessionStorage.getItem("tenant") ?? "default";
  },
  set tenant(tenant) {
    sessionStorage.setItem("tenant", tenant || "default");
    sessionStorage.removeItem("user");
  },
  /** The user last looked at. */
  get user() {
    return this.me.user_id ?? sessionStorage.getItem("user");
  },
  set user(user) {
    sessionStorage.setItem("user", user);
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
  throw new Refusal(body?.error, body?.detail ?? `${response.status} ${response.statusText}`);
}

const given = (fields) =>
  Object.entries(fields).filter(([, value]) => value != null && value !== "");

export const get = (route, query = {}) => request(`${route}?${new URLSearchParams(given(query))}`);

export const post = (route, body) => request(route, { method: "POST", body: JSON.stringify(body) });

export const whose = (user_id) => ({ tenant_id: session.tenant, user_id });

/** The address of one of the console's views. Opening one never changes anything. */
export const link = (view, query = {}) => `#/${view}?${new URLSearchParams(given(query))}`;

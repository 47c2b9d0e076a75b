// Finding a user by any part of the id, in any case.

import { amended, get, may, session } from "./api.js";
import { fill, h, spelt } from "./dom.js";
import { PAGE, empty, field, growing, input, panel } from "./parts.js";
import { t } from "./words.js";

const OFFERED = 20;

const users = (query) => get("users", { tenant_id: session.tenant, limit: PAGE, ...query });

function userField(value, searches) {
  const options = h("datalist", { id: "users" });
  async function offer() {
    const query = box.value.trim();
    const found = searches ? await users({ query, limit: OFFERED }).catch(() => []) : [];
    const option = (user) => h("option", { value: user, label: spelt(user) });
    if (query === box.value.trim()) fill(options, found.map(option));
  }
  const box = input("user", value, {
    list: "users",
    placeholder: searches && t("anyPart"),
    readonly: Boolean(session.me.user_id),
    oninput: offer,
  });
  return field(t("user"), [box, options]);
}

/**
 * The `user` that was asked for, or `instead` a list of those who match. `control` is the field.
 * With `strangers`, a name that matches no one is taken as it is.
 */
export async function findUser(asked, { strangers = false } = {}) {
  const typed = session.me.user_id ?? asked ?? session.user ?? "";
  const searches = may("review") && !session.me.user_id;
  function open(user) {
    session.user = user;
    return { user, control: userField(user, searches) };
  }
  const otherwise = (instead) => ({ instead, control: userField(typed, searches) });
  if (!searches) return typed ? open(typed) : otherwise(empty(t("pickUser"), t("pickUserHelp")));
  if (typed && (await users({ prefix: typed, limit: 1 }))[0] === typed) return open(typed);

  const load = (after) => users({ query: typed.trim(), after });
  const found = await load();
  if (found.length === 1) return open(found[0]);
  if (found.length === 0 && !typed) return otherwise(empty(t("noUsers"), t("noUsersHelp")));
  if (found.length === 0) return strangers ? open(typed) : otherwise(empty(t("noSuchUser")));
  const row = (user) => h("li.user", h("a.text", { href: amended({ user }) }, user));
  return otherwise(panel(t("chooseUser"), await growing(load, row, PAGE, found)));
}

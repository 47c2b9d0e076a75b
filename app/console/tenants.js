// For a token that covers every tenant: their list, and the box that switches between them.

import { amended, get, may, session } from "./api.js";
import { fill, h, spelt } from "./dom.js";
import { PAGE, badge, input, panel } from "./parts.js";
import { t } from "./words.js";

/** The tenant to open, or else the list to choose from, longest queue first. */
export async function chooseTenant() {
  const found = may("review") ? await get("tenants", { limit: PAGE + 1 }) : [];
  if (found.length < 2) return { tenant: found[0]?.tenant_id ?? "default" };
  return { list: await listOf(found) };
}

/** The tenants, if cases wait in any. An empty queue may only be a mistyped name. */
export async function waitingElsewhere() {
  const found = session.me.tenant_id ? [] : await get("tenants", { limit: PAGE + 1 });
  return found.some(({ waiting }) => waiting > 0) && listOf(found);
}

async function listOf(found) {
  const { total } = await get("queue", { limit: 0 });
  const row = ({ tenant_id, users, waiting }) =>
    h(
      "li.memory.tenant",
      h("a.text.words", { href: amended({ tenant: tenant_id }) }, tenant_id),
      h(
        "div.meta",
        t("userCount", { count: users }),
        badge(waiting ? "pending" : "none", t("waitingCount", { count: waiting })),
      ),
    );
  return panel(
    [t("tenants"), h("small", t("waitingCount", { count: total }))],
    h("ol.rows", found.slice(0, PAGE).map(row)),
    found.length > PAGE && h("p.muted", t("moreTenants")),
  );
}

/** `typed` hears each letter, and `chosen` the whole name. An empty box stands for all tenants. */
export function tenantBox(typed, chosen) {
  if (session.me.tenant_id) return h("label", t("tenant"), h("b", session.me.tenant_id));
  const options = h("datalist", { id: "tenants" });
  async function offer() {
    const query = { query: box.value.trim(), limit: PAGE };
    const found = may("review") ? await get("tenants", query).catch(() => []) : [];
    const option = ({ tenant_id: value, waiting: count }) =>
      h("option", { value, label: `${spelt(value)} · ${t("waitingCount", { count })}` });
    if (query.query === box.value.trim()) fill(options, found.map(option));
  }
  const box = input("tenant", "", {
    list: "tenants",
    size: 10,
    placeholder: t("allTenants"),
    onfocus: offer,
    oninput: () => {
      typed(box.value.trim());
      offer();
    },
    onchange: () => chosen(box.value.trim()),
  });
  return h("label", t("tenant"), box, options);
}

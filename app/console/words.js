// The page's own words, and dates and numbers, in the reader's language.

import en from "./words-en.js";
import zh from "./words-zh.js";

const LANGUAGES = { en, zh };

export function language() {
  const chosen = localStorage.getItem("language");
  if (Object.hasOwn(LANGUAGES, chosen)) return chosen;
  return navigator.language.startsWith("zh") ? "zh" : "en";
}

export function switchLanguage() {
  localStorage.setItem("language", language() === "zh" ? "en" : "zh");
}

export const locale = () => LANGUAGES[language()].locale;

export const t = (key, values = {}) =>
  LANGUAGES[language()].page[key].replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name],
  );

/** A kind, status, reason or field. They are open sets, so an unknown one shows as it is. */
export function term(code, set = "terms") {
  const known = LANGUAGES[language()][set];
  return Object.hasOwn(known, code) ? known[code] : String(code).replaceAll("_", " ");
}

export const reason = (code) => term(code, "reasons");

/** The sentence that explains a decision. */
export function explained({ reason, detail }) {
  const known = LANGUAGES[language()].details;
  return Object.hasOwn(known, reason) ? known[reason] : detail;
}

export const attributeName = (name) => term(name, "attributes");

/** "user's sister" is how a subject with no name of its own is stored. */
export function subjectName(subject) {
  const [, owner, attribute] = subject.match(/^(.+)'s (.+)$/) ?? [];
  if (owner) return t("of", { owner: subjectName(owner), attribute: attributeName(attribute) });
  return subject === "user" ? t("self") : subject;
}

export const number = (value) => value.toLocaleString(locale(), { maximumFractionDigits: 2 });

// No date is in the browser's zone. When a thing was said or true is read in its own offset, as on
// a card. When it was recorded is read in the server's zone, as on the chart.

let serverZone = "UTC";

export const useZone = (zone) => (serverZone = zone);

const written = (time, timeZone, style) =>
  new Date(time).toLocaleString(locale(), { timeZone, ...style });
const wallClock = (time) => `${time.slice(0, 10)}T${time.slice(11, 19) || "00:00:00"}Z`;
const [DAY, MOMENT] = [{ dateStyle: "medium" }, { dateStyle: "medium", timeStyle: "short" }];

export const day = (time) => written(wallClock(time), "UTC", DAY);

export const shortDay = (time) =>
  written(wallClock(time), "UTC", { month: "short", day: "numeric" });

export const saidAt = (time) => written(wallClock(time), "UTC", MOMENT);

export const moment = (time) => written(time, serverZone, MOMENT);

/** The server's day of a moment, as 2031-03-09. */
export const serverDay = (time) =>
  new Date(time).toLocaleDateString("sv", { timeZone: serverZone });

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
  LANGUAGES[language()].page[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** A kind, status, reason or field. They are open sets, so an unknown one shows as it is. */
export function term(code, set = "terms") {
  const known = LANGUAGES[language()][set];
  return Object.hasOwn(known, code) ? known[code] : String(code).replaceAll("_", " ");
}

export const reason = (code) => term(code, "reasons");

export const attributeName = (name) => term(name, "attributes");

/** "user's sister" is how a subject with no name of its own is stored. */
export function subjectName(subject) {
  const [, owner, attribute] = subject.match(/^(.+)'s (.+)$/) ?? [];
  if (owner) return t("of", { owner: subjectName(owner), attribute: attributeName(attribute) });
  return subject === "user" ? t("self") : subject;
}

export const number = (value) => value.toLocaleString(locale(), { maximumFractionDigits: 2 });

export const day = (time) => new Date(time).toLocaleDateString(locale(), { dateStyle: "medium" });

export const moment = (time) =>
  new Date(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

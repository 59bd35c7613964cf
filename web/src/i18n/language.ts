/** Which language this device shows. English is built in, and another is fetched when it is first wanted. */
import { i18n, type Messages } from "@lingui/core";
import { create } from "zustand";
import { unlessRefused } from "../typed/TypedStore";
import { messages as english } from "./dashboard/en.po";
import { firstSpoken, type Language } from "./languages";
import { setTemplates, type Templates } from "./said";

const CHOICE = "roost.language";
const PATIENCE_MS = 1500;

const dashboard = import.meta.glob<Messages>(["./dashboard/*.po", "!**/en.po"], { import: "messages" });
const daemon = import.meta.glob<Templates>("./daemon/*.po", { query: "?templates", import: "default" });

/** `choice` is "" to follow the browser. `failed`: the wanted language did not load, so English shows. */
export const useLanguage = create(() => ({ choice: "", failed: false }));

i18n.loadAndActivate({ locale: "en", messages: english });

/** Resolves once the page can be drawn: in its language, or in English if that is slow to come. */
export function startLanguage(): Promise<unknown> {
  addEventListener("languagechange", follow);
  addEventListener("storage", ({ key }) => key === CHOICE && followStored());
  return Promise.race([followStored(), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
}

export function chooseLanguage(choice: string): Promise<void> {
  useLanguage.setState({ choice });
  unlessRefused(() => localStorage.setItem(CHOICE, choice));
  return follow();
}

/** The English of each message that now reads as this text. */
export function englishOf(text: string): string[] {
  const reading = (messages: Messages, id: string) => [messages[id]].flat().join("");
  return Object.keys(english)
    .filter((id) => reading(i18n.messages, id) === text)
    .map((id) => reading(english, id));
}

function followStored(): Promise<void> {
  unlessRefused(() => useLanguage.setState({ choice: localStorage.getItem(CHOICE) ?? "" }));
  return follow();
}

const wanted = () => firstSpoken([useLanguage.getState().choice, ...navigator.languages]);

async function follow(): Promise<void> {
  const language = wanted();
  const loaded = await load(language).catch(() => undefined);
  if (language !== wanted()) return; // chosen again meanwhile
  const [messages = english, templates = {}] = loaded ?? [];
  const locale = loaded ? language : "en";
  useLanguage.setState({ failed: !loaded });
  document.documentElement.lang = locale;
  setTemplates(templates);
  i18n.loadAndActivate({ locale, messages });
  if (loaded) shareWithWorker(templates).catch(console.warn); // notifications are then in English
}

const load = (language: Language) =>
  Promise.all([dashboard[`./dashboard/${language}.po`]?.(), daemon[`./daemon/${language}.po`]?.()]);

/** The service worker shows a pushed notification when no page is open, so it needs a copy. */
async function shareWithWorker(templates: Templates): Promise<void> {
  if (!("caches" in window)) return;
  const cache = await caches.open(CHOICE);
  await cache.put(new URL("templates", document.baseURI), Response.json(templates));
}

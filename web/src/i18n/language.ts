/**
 * Which language this device shows. English comes with the code, and another is fetched when it is first wanted:
 * a first part for the first load, and the rest once other code or one of the daemon's longer sentences needs it.
 */
import { i18n, type Messages } from "@lingui/core";
import { create } from "zustand";
import { unlessRefused } from "../typed/TypedStore";
import { messages as english } from "./dashboard/en.po?first";
import { firstSpoken } from "./languages";
import { setTemplates, type Templates } from "./said";

const CHOICE = "roost.language";
const PATIENCE_MS = 1500;

type Part = { messages: Messages; templates: Templates };

const firstParts = import.meta.glob<Part>(["./dashboard/*.po", "!**/en.po"], { query: "?first" });
const restParts = import.meta.glob<Part>(["./dashboard/*.po", "!**/en.po"], { query: "?rest" });

let isRestWanted = false;
/** The loading of the rest of the language, while it is under way and not yet slow. */
export let restComing: Promise<unknown> | undefined;

/** The chosen language: "" follows the browser. `failed`: it did not load, so English shows. */
export const useLanguage = create(() => ({ choice: "", failed: false }));

i18n.loadAndActivate({ locale: "en", messages: english });

/** Loads the language. Resolves once the page can be drawn: in English, if its own is slow to come. */
export function startLanguage(): Promise<unknown> {
  addEventListener("languagechange", follow);
  addEventListener("storage", ({ key }) => key === CHOICE && followStored());
  const started = patiently(followStored());
  if (window.Notification?.permission === "granted") started.then(fetchRest); // for the service worker
  return started;
}

export function fetchRest(): Promise<unknown> | undefined {
  if (isRestWanted) return restComing;
  isRestWanted = true;
  if (wanted() === "en") return;
  restComing = patiently(follow()).then(() => {
    restComing = undefined;
    i18n.activate(i18n.locale); // English fills what was left blank in vain
  });
  return restComing;
}

/** Takes the English of code that has just loaded. Nothing shows it yet, so the page is not drawn again. */
export function addEnglish(messages: Messages): void {
  Object.assign(english, messages);
  for (const [id, message] of Object.entries(messages)) i18n.messages[id] ??= message;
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

const patiently = (loading: Promise<void>) =>
  Promise.race([loading, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);

async function follow(): Promise<void> {
  const language = wanted();
  const load = (parts: typeof firstParts) => parts[`./dashboard/${language}.po`]?.().catch(() => undefined);
  const [first, rest] = await Promise.all([load(firstParts), isRestWanted ? load(restParts) : undefined]);
  if (language !== wanted()) return; // chosen again meanwhile
  const locale = first ? language : "en";
  const templates = first ? { ...first.templates, ...rest?.templates } : {};
  const messages = first ? { ...english, ...first.messages, ...rest?.messages } : english;
  useLanguage.setState({ failed: locale !== language });
  document.documentElement.lang = locale;
  setTemplates(templates, first && fetchRest);
  i18n.loadAndActivate({ locale, messages });
  if (language === "en" || (first && rest)) shareWithWorker(templates).catch(console.warn);
}

/** Gives the service worker a copy of the templates, for a pushed notification when no page is open. */
async function shareWithWorker(templates: Templates): Promise<void> {
  if (!("caches" in window)) return;
  const cache = await caches.open(CHOICE);
  await cache.put(new URL("templates", document.baseURI), Response.json(templates));
}

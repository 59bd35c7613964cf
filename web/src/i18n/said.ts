/** The daemon's sentences in the dashboard's language. Beside each, the daemon gives a code and values. */
import type { Schema } from "../api/types";

type Sentence = Schema<"Sentence">;

/** The daemon's sentences by code, with `{name}` for each value. */
export type Templates = Record<string, string>;

let templates: Templates = {};
let fetchMore: (() => Promise<unknown> | undefined) | undefined;

/**
 * Sets the templates. If they may not be all, `more` fetches the rest, and gives a promise while that is
 * worth a wait.
 */
export function setTemplates(loaded: Templates, more?: typeof fetchMore): void {
  templates = loaded;
  fetchMore = more;
}

/** Loads all templates. Await it before a sentence is put into words once and kept; what is drawn redraws itself. */
export const allTemplates = () => fetchMore?.();

/** A field of the daemon's data, such as `said(session, "limitation")`. Others' words stay as they are. */
export function said<T extends { sentences?: object }, F extends keyof NonNullable<T["sentences"]> & keyof T>(
  owner: T,
  field: F,
): T[F] {
  const english = owner[field];
  const coded = (owner.sentences as Record<F, Sentence & Sentence[]> | undefined)?.[field];
  if (Array.isArray(english)) return english.map((each, index) => translated(each, coded?.[index])) as T[F];
  return typeof english === "string" ? (translated(english, coded) as T[F]) : english;
}

/** The sentence of an error from a request or a socket. */
export function saidError(problem: { error: string }): string {
  return translated(problem.error, problem as Partial<Sentence>);
}

/** A sentence of the daemon's in the page's language. public/sw.js does the same for notifications. */
function translated(english: string, sentence?: Partial<Sentence> | null): string {
  const template = templates[sentence?.code ?? ""];
  if (typeof template !== "string") return sentence?.code && allTemplates() ? "" : english;
  const text = template
    .replace(/\.$/, "")
    .replace(/{(\w+)}/g, (_, name) =>
      translated(`${sentence?.values?.[name] ?? ""}`, sentence?.sentences?.[name]),
    );
  return english.endsWith(".") && !text.endsWith(".") ? `${text}.` : text;
}

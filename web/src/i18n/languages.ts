/** The languages that the dashboard speaks, each under its own name. */
export const LANGUAGES = { en: "English", ko: "한국어", id: "Bahasa Indonesia" };

export type Language = keyof typeof LANGUAGES;

/** The first of these language tags that is spoken here, whatever its region, and else English. */
export function firstSpoken(tags: readonly string[]): Language {
  const languages = tags.map((tag) => tag.toLowerCase().split("-")[0] ?? "");
  return languages.find((language): language is Language => Object.hasOwn(LANGUAGES, language)) ?? "en";
}

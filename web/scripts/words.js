// Fails unless every catalog translates exactly today's English. With --write it first adds and drops entries.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { getCatalogs } from "@lingui/cli/api";
import { getConfig } from "@lingui/conf";
import { compileMessageOrThrow } from "@lingui/message-utils/compileMessage";
import { generateMessageId } from "@lingui/message-utils/generateMessageId";
import { po } from "./po.js";

const config = getConfig();
const faults = [];

const [dashboard] = await getCatalogs(config);
const marked = await dashboard.collect();
if (!marked) throw new Error("The dashboard's source could not be read.");
for (const locale of config.locales) check("dashboard", locale, marked, icuSlots);
for (const locale of config.locales) {
  if (locale !== config.sourceLocale) check("daemon", locale, sentences(), plainSlots);
}
if (faults.length) {
  console.error(
    `${faults.join("\n")}\n\nRun \`make words\`, then fill in each empty msgstr. See docs/languages.md.`,
  );
  process.exit(1);
}

function check(folder, locale, english, slots) {
  const file = `src/i18n/${folder}/${locale}.po`;
  const existing = existsSync(file) ? readFileSync(file, "utf8") : undefined;
  let catalog = existing ? po.parse(existing, { locale }) : {};
  if (process.argv.includes("--write")) {
    catalog = updated(catalog, english, locale === config.sourceLocale);
    writeFileSync(file, po.serialize(catalog, { locale, sourceLocale: config.sourceLocale, existing }));
  }
  const report = (fault, message) => faults.push(`${file}: ${fault}: ${JSON.stringify(message)}`);
  for (const [id, { message }] of Object.entries(catalog))
    if (!english[id]) report("no longer used", message);
  for (const [id, { message }] of Object.entries(english)) {
    const { translation, obsolete, extra } = catalog[id] ?? {};
    try {
      if (!translation || obsolete || extra?.flags?.includes("fuzzy")) report("not translated", message);
      else if (listed(slots(translation)) !== listed(slots(message))) report("placeholders differ", message);
    } catch (error) {
      report(error.message.split("\n")[0], message);
    }
  }
}

function updated(catalog, english, isEnglish) {
  const key = ([, { context = "", message }]) => `${context} ${message}`;
  return Object.fromEntries(
    Object.entries(english)
      .sort((a, b) => (key(a) < key(b) ? -1 : 1))
      .map(([id, entry]) => {
        const translation = isEnglish ? entry.message : (catalog[id]?.translation ?? "");
        return [id, { ...entry, extra: catalog[id]?.extra, translation }];
      }),
  );
}

function sentences() {
  const templates = JSON.parse(readFileSync("../src/roost/sentences/english.json", "utf8"));
  return Object.fromEntries(
    Object.entries(templates).map(([context, template]) => {
      const message = template.replaceAll("{+", "{");
      return [generateMessageId(message, context), { message, context }];
    }),
  );
}

function listed(slots) {
  return [...new Set(slots)].sort().join(" ");
}

function plainSlots(text) {
  return text.match(/{\w+}/g) ?? [];
}

/** The values and tags of an ICU message, in all branches of its plurals. */
function icuSlots(text) {
  const within = (tokens) =>
    [tokens].flat().flatMap((token) => {
      if (typeof token === "string") return token.match(/<\/?\w+\/?>/g) ?? [];
      if (!Array.isArray(token)) return [];
      const [name, , branches] = token;
      return [name, ...(typeof branches === "object" ? Object.values(branches).flatMap(within) : [])];
    });
  return within(compileMessageOrThrow(text));
}

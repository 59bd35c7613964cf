import { defineConfig } from "@lingui/cli";
import { po } from "./scripts/po.js";
import { LANGUAGES } from "./src/i18n/languages.ts";

export default defineConfig({
  sourceLocale: "en",
  locales: Object.keys(LANGUAGES),
  format: po,
  catalogs: [
    { path: "<rootDir>/src/i18n/dashboard/{locale}", include: ["<rootDir>/src"], exclude: ["**/*.test.ts*"] },
  ],
});

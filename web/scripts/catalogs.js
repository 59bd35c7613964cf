// Builds each language as two parts, so that the first load does not grow with every screen and error.
// The first part has the messages of the code in that load, and the daemon's labels. The other has the rest.
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { compileMessageOrThrow } from "@lingui/message-utils/compileMessage";
import { normalizePath } from "vite";
import { po } from "./po.js";

const source = (path) => normalizePath(resolve(import.meta.dirname, "../src", path));
const FIRST_LOAD = ["main.tsx", "session/SessionPage.tsx", "ui/Markdown.tsx"].map(source);
const STATIC_IMPORT = /^(?:import|export) (?!type )(?:[^;"]* from )?"(\.[^"]+)";/gm;
const MACRO_IMPORT = /"@lingui\/\w+\/macro"/;

/** A Vite plug-in: `dashboard/LANGUAGE.po?first` and `?rest` each export `messages` and `templates`. */
export function catalogs() {
  const firstFiles = new Set(); // empty unless bundling, and then the first part has every message
  let isBundling = false;
  return {
    name: "catalogs",
    enforce: "pre",
    configResolved({ command }) {
      isBundling = command === "build";
    },
    async buildStart() {
      if (isBundling) for (const file of FIRST_LOAD) firstFiles.add(file);
      for (const file of firstFiles) {
        for (const [, path] of readFileSync(file, "utf8").matchAll(STATIC_IMPORT)) {
          const imported = await this.resolve(path, file);
          if (/\.tsx?$/.test(imported?.id)) firstFiles.add(imported.id);
        }
      }
    },
    transform(code, id) {
      const comesLater = isBundling && id.startsWith(source("")) && !firstFiles.has(id);
      if (comesLater && MACRO_IMPORT.test(code))
        return `${code}\nimport ${JSON.stringify(source("i18n/rest.ts"))};`;
    },
    load: {
      filter: { id: /\.po\?(first|rest)$/ },
      async handler(id) {
        const [file, part] = id.split("?");
        const modules = await Promise.all([...firstFiles].map((each) => this.load({ id: each })));
        const firstCode = modules.map(({ code }) => code).join();
        const isHere = (isFirst) => isFirst === (part === "first");
        const messages = entries(file)
          .filter(([key]) => isHere(!isBundling || firstCode.includes(`"${key}"`)))
          .map(([key, { translation, message }]) => [key, compileMessageOrThrow(translation || message)]);
        // A daemon's entry has the code as its context. Labels and states have no full stop; errors and notes do.
        const templates = (basename(file) === "en.po" ? [] : entries(source(`i18n/daemon/${basename(file)}`)))
          .filter(([, { translation, message }]) => translation && isHere(!message.endsWith(".")))
          .map(([, { context, translation }]) => [context, translation]);
        const json = (pairs) => JSON.stringify(Object.fromEntries(pairs));
        return {
          code: `export const messages = ${json(messages)}, templates = ${json(templates)};`,
          moduleType: "js",
        };
      },
    },
  };
}

const entries = (file) => Object.entries(po.parse(readFileSync(file, "utf8"), {}));

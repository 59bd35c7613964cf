// The catalogs of the daemon's sentences. Each entry has the code as its context, and the English as its id.
import { readFileSync } from "node:fs";
import { formatter } from "@lingui/format-po";

/** Without places in the source, moving code changes no catalog. */
export const po = formatter({ origins: false, printPlaceholdersInComments: false });

/** A Vite plug-in: `LANGUAGE.po?templates` is the translations by code, without the English. */
export function daemonCatalogs() {
  return {
    name: "daemon-catalogs",
    load: {
      filter: { id: /\.po\?templates$/ },
      handler(id) {
        const entries = Object.values(po.parse(readFileSync(id.split("?")[0], "utf8"), {}));
        const pairs = entries.filter((entry) => entry.translation).map((e) => [e.context, e.translation]);
        return { code: `export default ${JSON.stringify(Object.fromEntries(pairs))}`, moduleType: "js" };
      },
    },
  };
}

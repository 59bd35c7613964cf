import { formatter } from "@lingui/format-po";

/** The catalogs' file format. Without places in the source, moving code changes no catalog. */
export const po = formatter({ origins: false, printPlaceholdersInComments: false });

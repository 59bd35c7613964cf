import type { Item } from "../api/types";

/** A user item's text as it was written, without the line by which the daemon names each of its attachments. */
export function ownText({ text, attachments }: Pick<Item, "text" | "attachments">): string {
  const lines = text.split("\n");
  for (const { path } of attachments) {
    const at = lines.lastIndexOf(`Attached file: ${path}`); // untranslated
    if (at >= 0) lines.splice(at, 1);
  }
  return lines.join("\n").trimEnd();
}

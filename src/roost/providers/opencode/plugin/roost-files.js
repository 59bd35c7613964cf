// The files that go with a prompt, as the parts that OpenCode's own prompt box would make of them.
import { readFileSync, statSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S+))/g;

export function imagePart({ path, media_type: mime }) {
  const url = `data:${mime};base64,${readFileSync(path, "base64")}`;
  return { type: "file", mime, filename: basename(path), url };
}

/** OpenCode reads these without asking, so only what lies in its folder counts, as in its own list. */
export function mentionedParts(text, folder) {
  const found = [...text.matchAll(MENTION)].map(
    ([, quoted, word]) => partOf(quoted ?? word, folder) ?? partOf(word?.replace(/[.,;:!?)]+$/, ""), folder),
  );
  return [...new Map(found.filter(Boolean).map((part) => [part.url, part])).values()];
}

function partOf(name, folder) {
  if (!name) return undefined;
  const path = resolve(folder, name);
  const filename = relative(folder, path);
  if (!filename || filename.split("/")[0] === "..") return undefined;
  try {
    const mime = statSync(path).isDirectory() ? "application/x-directory" : "text/plain";
    return { type: "file", mime, filename, url: pathToFileURL(path).href };
  } catch {
    return undefined; // a word that names no file stays text
  }
}

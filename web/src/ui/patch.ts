/** Reads the unified diffs of git and of agents. Theirs are loose, and no line of one may go unseen. */
import type { ChangeData, HunkData } from "react-diff-view";

export type Line = ChangeData & { lacksNewline?: boolean };

interface PatchedFile {
  name: string;
  hunks: HunkData[];
  /** Whether its lines have numbers. An excerpt's place in its file is not known. */
  isNumbered: boolean;
}

const PREAMBLE = /^(diff --git |index |Index: |={10,}$)/;

export function parsePatch(text: string): PatchedFile[] {
  const lines = text ? text.replace(/\n$/, "").split("\n") : [];
  const files: PatchedFile[] = [];
  const begin = (name: string) => files[files.push({ name, hunks: [], isNumbered: true }) - 1] as PatchedFile;
  let owed = 0; // lines that the hunk's heading has promised
  for (let at = 0; at < lines.length; at++) {
    const [line = "", next = "", third = "@@"] = lines.slice(at, at + 3);
    // Inside a hunk, `--- x` is a removed `-- x`.
    if (owed <= 0 && line.startsWith("--- ") && next.startsWith("+++ ") && /^(@@|--- )/.test(third)) {
      begin([...new Set([line, next].map((header) => header.slice(4).trim()))].join(" → "));
      at++;
    } else if (!PREAMBLE.test(line)) {
      const file = files.at(-1) ?? begin("");
      const last = file.hunks.at(-1);
      if (line.startsWith("@@") || !last) {
        const [, oldStart, oldLines = 1, newStart, newLines = 1] =
          /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line) ?? [];
        file.isNumbered &&= !!oldStart;
        owed = oldStart ? Number(oldLines) + Number(newLines) : 0;
        file.hunks.push({
          content: line.startsWith("@@") ? line : "",
          oldStart: Number(oldStart ?? (last ? last.oldStart + last.oldLines : 1)) || 1,
          newStart: Number(newStart ?? (last ? last.newStart + last.newLines : 1)) || 1,
          oldLines: 0,
          newLines: 0,
          changes: [],
        });
      }
      if (!line.startsWith("@@")) owed -= add(file.hunks.at(-1) as HunkData, line);
    }
  }
  return files;
}

/** Adds a line to a hunk, and tells on how many of the two sides it stands. */
function add(hunk: HunkData, line: string): number {
  const content = line.replace(/^[ +-]/, "");
  const last: Line | undefined = hunk.changes.at(-1);
  if (last && line.startsWith("\\ ")) {
    last.lacksNewline = true;
    return 0;
  }
  if (line.startsWith("+")) {
    hunk.changes.push({
      type: "insert",
      isInsert: true,
      content,
      lineNumber: hunk.newStart + hunk.newLines++,
    });
    return 1;
  }
  if (line.startsWith("-")) {
    hunk.changes.push({
      type: "delete",
      isDelete: true,
      content,
      lineNumber: hunk.oldStart + hunk.oldLines++,
    });
    return 1;
  }
  const [oldLineNumber, newLineNumber] = [hunk.oldStart + hunk.oldLines++, hunk.newStart + hunk.newLines++];
  hunk.changes.push({ type: "normal", isNormal: true, content, oldLineNumber, newLineNumber });
  return 2;
}

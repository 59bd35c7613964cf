import "./code.css";
import { memo } from "react";

interface Line {
  kind: "file" | "hunk" | "added" | "removed" | "context";
  text: string;
}

/** Inside a hunk, `--- x` is a removed `-- x`; it heads a file only when `+++` and a hunk follow. */
function parse(diff: string): Line[] {
  const lines = diff.replace(/\n$/, "").split("\n");
  const startsFile = (at: number) =>
    lines[at]?.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ") && lines[at + 2]?.startsWith("@@");
  return lines.flatMap((text, at): Line | Line[] => {
    if (startsFile(at - 1)) return [];
    if (startsFile(at)) {
      const names = new Set([text, lines[at + 1] ?? ""].map((header) => header.slice(4)));
      return { kind: "file", text: [...names].join(" → ") };
    }
    if (text.startsWith("+")) return { kind: "added", text };
    if (text.startsWith("-")) return { kind: "removed", text };
    return { kind: text.startsWith("@@") ? "hunk" : "context", text };
  });
}

/** A unified diff. */
export const Diff = memo(({ text }: { text: string }) => (
  <pre className="diff">
    {parse(text).map((line, at) => (
      <span key={at} className={line.kind}>
        {line.text}
        {"\n"}
      </span>
    ))}
  </pre>
));

export function DiffStat({ text }: { text: string }) {
  const lines = parse(text);
  const count = (kind: Line["kind"]) => lines.filter((line) => line.kind === kind).length;
  return (
    <span className="diff-stat">
      <span>+{count("added")}</span> <span>−{count("removed")}</span>
    </span>
  );
}

import "./code.css";
import { memo, Suspense } from "react";
import { onDemand } from "./onDemand";
import { parsePatch } from "./patch";

const Plain = ({ text }: { text: string }) => <pre>{text}</pre>;
const Patch = onDemand(() => import("./DiffTable"), Plain);

/** A unified diff of one or more files. It is plain text until the library has loaded. */
export const Diff = memo(({ text }: { text: string }) => (
  <div className="diff">
    <Suspense fallback={<Plain text={text} />}>
      <Patch text={text} />
    </Suspense>
  </div>
));

export function DiffStat({ text }: { text: string }) {
  const lines = parsePatch(text).flatMap((file) => file.hunks.flatMap((hunk) => hunk.changes));
  const count = (kind: string) => lines.filter(({ type }) => type === kind).length;
  return <Stat added={count("insert")} removed={count("delete")} />;
}

export function Stat({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="diff-stat">
      <span>+{added}</span> <span>−{removed}</span>
    </span>
  );
}

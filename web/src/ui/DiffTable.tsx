import "react-diff-view/style/index.css";
import "./diff.css";
import { common, createLowlight } from "lowlight";
import { type CSSProperties, Fragment, type ReactNode, useMemo } from "react";
import { Decoration, Diff, type DiffProps, Hunk, type HunkData, markEdits, tokenize } from "react-diff-view";
import { type Line, parsePatch } from "./patch";

/** The size past which a diff gets no colours or word marks, which would cost more time than they save. */
const COLOURED_CHARS = 100_000;
const COLOURED_LINES = 30_000;
const COMPARED_CHARS = 8_000;

const lowlight = createLowlight(common);
const refractor = {
  highlight: (text: string, language: string) => lowlight.highlight(language, text).children,
};

interface Props extends Pick<DiffProps, "hunks" | "viewType" | "widgets" | "renderGutter" | "gutterType"> {
  path: string;
  diffType?: DiffProps["diffType"];
  /** What stands above the hunk with this index. It is also asked for the place below the last. */
  between?: (index: number) => ReactNode;
}

/** One file's hunks, with line numbers, syntax colours and the changed words marked. */
export function DiffTable({ path, hunks, diffType = "modify", between, ...rest }: Props) {
  const tokens = useMemo(() => tokensOf(hunks, path), [hunks, path]);
  const row = (index: number) => {
    const content = between ? between(index) : index > 0 && hunks[index] && "⋯";
    return content && <Decoration>{content}</Decoration>;
  };
  return (
    <div className="diff-table" style={{ "--digits": String(lastLine(hunks)).length } as CSSProperties}>
      <Diff
        viewType="unified"
        optimizeSelection
        generateLineClassName={lineClass}
        {...{ hunks, diffType, tokens }}
        {...rest}
      >
        {() =>
          hunks.map((hunk, index) => (
            <Fragment key={`${hunk.oldStart} ${hunk.oldLines} ${hunk.newStart}`}>
              {row(index)}
              <Hunk hunk={hunk} />
              {index === hunks.length - 1 && row(hunks.length)}
            </Fragment>
          ))
        }
      </Diff>
    </div>
  );
}

export default function Patch({ text }: { text: string }) {
  return useMemo(() => parsePatch(text), [text]).map(({ name, hunks, isNumbered }, index) => (
    <Fragment key={index}>
      {name && <code>{name}</code>}
      <DiffTable path={name} hunks={hunks} gutterType={isNumbered ? "default" : "none"} />
    </Fragment>
  ));
}

function lineClass({ changes }: { changes: (Line | null)[] }): string {
  return changes.flatMap((line) => (line?.lacksNewline ? `bare-${line.type}` : [])).join(" ");
}

function lastLine(hunks: HunkData[]): number {
  const last = hunks.at(-1);
  return last ? Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines) : 0;
}

function tokensOf(hunks: HunkData[], path: string) {
  const size = ({ changes }: HunkData) => changes.reduce((sum, line) => sum + line.content.length + 1, 0);
  const total = hunks.reduce((sum, hunk) => sum + size(hunk), 0);
  if (total > COLOURED_CHARS || lastLine(hunks) > COLOURED_LINES) return null;
  const edits = (hunk: HunkData) => ({
    ...hunk,
    changes: hunk.changes.filter(({ type }) => type !== "normal"),
  });
  const enhancers = [markEdits(hunks.filter((hunk) => size(edits(hunk)) <= COMPARED_CHARS))];
  const language = path.split(/[./]/).at(-1) ?? "";
  return tokenize(
    hunks,
    lowlight.registered(language) ? { highlight: true, refractor, language, enhancers } : { enhancers },
  );
}

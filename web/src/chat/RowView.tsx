import { plural, t } from "@lingui/core/macro";
import { useLingui } from "@lingui/react";
import { Brain, CircleAlert, Info, Undo2 } from "lucide-react";
import { memo, useContext } from "react";
import type { Item } from "../api/types";
import { Attached } from "../composer/Attached";
import { said } from "../i18n/said";
import { Badge } from "../ui/Badge";
import { linesOf } from "../ui/blocks";
import { CopyButton } from "../ui/CopyButton";
import { formatTime } from "../ui/format";
import { InTurn, useInTurn } from "../ui/InTurn";
import { Markdown } from "../ui/Markdown";
import { ChatContext, useOpen, useWholeItem } from "./context";
import { ownText } from "./ownText";
import { isSame, type Row } from "./rows";
import { ToolBubble } from "./ToolBubble";
import { EditAgain } from "./Undone";
import { WaysBack } from "./WaysBack";

const ROW_LINES = 2;
const SAID_LINES = 16;
const SAID_CHARS = 1600;
const OUTPUT_LINES = 6;
const OUTPUT_CHARS = 800;
// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes in a command's output
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]/g;

/** A row of the list. It is drawn in its turn, and again only if it has changed. */
export const LazyRow = memo(
  ({ row }: { row: Row }) => {
    useLingui(); // `memo` would keep it in the earlier language
    return (
      <InTurn lines={ROW_LINES + (row.item.kind === "assistant" ? linesOf(row.item.text) : 0)}>
        <RowView row={row} />
      </InTurn>
    );
  },
  (before, now) => isSame(before.row, now.row),
);

export function RowView({ row }: { row: Row }) {
  const { item } = row;
  const isTarget = useContext(ChatContext).target === item.id;
  return (
    <div
      className="item"
      data-kind={item.kind}
      data-target={isTarget || undefined}
      data-streaming={row.streaming || undefined}
    >
      {item.undone && isTarget && <Badge icon={Undo2}>{t`Undone`}</Badge>}
      {item.kind === "user" && <Said item={item} isTarget={isTarget} />}
      {item.kind === "user" &&
        !item.parent &&
        (item.undone ? <EditAgain item={item} /> : <WaysBack item={item} />)}
      {item.kind === "assistant" && <Reply row={row} />}
      {item.kind === "thinking" && <Thinking item={item} isTarget={isTarget} />}
      {item.kind === "terminal" && <Output row={row} isTarget={isTarget} />}
      {item.kind === "notice" && <Notice item={item} />}
      {item.tool && <ToolBubble row={row} tool={item.tool} Inner={RowView} />}
    </div>
  );
}

function Said({ item, isTarget }: { item: Item; isTarget: boolean }) {
  const [open, toggle] = useOpen(item.id, isTarget);
  const { session } = useContext(ChatContext);
  const text = ownText(item);
  const start = text.slice(0, SAID_CHARS).split("\n", SAID_LINES).join("\n");
  const long = start !== text;
  return (
    <div className="said" title={formatTime(item.at)}>
      <p data-folded={long && !open}>{open ? text : start}</p>
      {long && (
        <button type="button" aria-expanded={open} onClick={toggle}>
          {open ? t`Show less` : t`Show all`}
        </button>
      )}
      <Attached session={session} files={item.attachments} />
    </div>
  );
}

function Reply({ row: { item, streaming } }: { row: Row }) {
  const text = useInTurn(item.text);
  return (
    <>
      <Markdown text={text} />
      {!streaming && <CopyButton text={item.text} label={t`Copy reply`} />}
    </>
  );
}

function Thinking({ item, isTarget }: { item: Item; isTarget: boolean }) {
  const [open, toggle] = useOpen(item.id, isTarget);
  return (
    <>
      <button type="button" className="aside" aria-expanded={open} onClick={toggle}>
        <Brain />
        <span>{t`Thinking`}</span>
        {!open && <span className="truncate">{item.text.slice(0, 300).replaceAll("**", "")}</span>}
      </button>
      {open && <Markdown text={item.text} />}
    </>
  );
}

function Output({ row: { item, streaming }, isTarget }: { row: Row; isTarget: boolean }) {
  const [open, toggle] = useOpen(item.id, isTarget);
  const { whole, error } = useWholeItem(item, open);
  const text = whole.text.replace(ESCAPES, "").trimEnd();
  const lines = text.split("\n");
  const short = streaming
    ? lines.slice(-OUTPUT_LINES).join("\n").slice(-OUTPUT_CHARS)
    : lines.slice(0, OUTPUT_LINES).join("\n").slice(0, OUTPUT_CHARS);
  return (
    <div className="output">
      <pre>{open ? text : short}</pre>
      {error && <p className="error-text">{error}</p>}
      {(short !== text || item.truncated) && (
        <button type="button" aria-expanded={open} onClick={toggle}>
          {open
            ? t`Show less`
            : item.truncated
              ? t`Show all`
              : plural({ count: lines.length }, { one: "Show all # line", other: "Show all # lines" })}
        </button>
      )}
    </div>
  );
}

function Notice({ item }: { item: Item }) {
  return (
    <p className="aside toned" data-tone={item.is_error ? "error" : "neutral"}>
      {item.is_error ? <CircleAlert /> : <Info />}
      <span className="grow">{said(item, "text")}</span>
    </p>
  );
}

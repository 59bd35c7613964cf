import { plural, t } from "@lingui/core/macro";
import { UnfoldVertical } from "lucide-react";
import { type ReactNode, use, useMemo, useState } from "react";
import { type ChangeData, expandFromRawCode, type GutterOptions, getChangeKey } from "react-diff-view";
import { api } from "../api/client";
import { newId } from "../composer/sending";
import { useTyped } from "../typed/useTyped";
import { Button } from "../ui/Button";
import { DiffTable } from "../ui/DiffTable";
import { parsePatch } from "../ui/patch";
import { attempt } from "../ui/toast";
import { CommentCard, CommentForm } from "./Comments";
import { type Comment, ReviewContext } from "./review";
import type { ChangedFile } from "./useChanges";

const CONTEXT_LINES = 3;
const STEP_LINES = 20;
const QUOTE_CHARS = 500;

type Place = Pick<Comment, "side" | "line" | "quote">;
type Draft = Place & Pick<Comment, "id" | "text">;

function placeOf(change: ChangeData): Place {
  const quote = Array.from(change.content.replace(/^\ufeff|\r$/g, "").slice(0, 2 * QUOTE_CHARS));
  return {
    side: change.type === "delete" ? "old" : "new",
    line: change.type === "normal" ? change.newLineNumber : change.lineNumber,
    quote: quote.slice(0, QUOTE_CHARS).join(""),
  };
}

interface Props {
  session: string;
  file: ChangedFile;
  diff: string;
  isCut: boolean;
}

/** A file's changed lines, with more context on demand, and the comments on them. */
export function FileDiff({ session, file, diff, isCut }: Props) {
  const review = use(ReviewContext);
  const [draft, setDraft] = useTyped<Draft | null>(`comment/${session}/${file.path}`, null);
  const [startedHere, setStartedHere] = useState(false);
  const { hunks, between } = useContextLines({ session, file, diff, isCut }, review?.turn);

  const widgets: Record<string, ReactNode[]> = {};
  const homeless: ReactNode[] = [];
  /** Places a comment under its line, or above the diff if that does not show the line. */
  function put(place: Place, make: (isQuoted: boolean) => ReactNode) {
    const line = hunks
      .flatMap(({ changes }) => changes)
      .find((change) => {
        const number = change.type === "normal" ? change.newLineNumber : change.lineNumber;
        return (
          number === place.line &&
          placeOf(change).side === place.side &&
          placeOf(change).quote === place.quote
        );
      });
    if (!line) return void homeless.push(make(true));
    widgets[getChangeKey(line)] = [...(widgets[getChangeKey(line)] ?? []), make(false)];
  }

  async function save({ id, text, ...place }: Draft) {
    const body = { id, text, path: file.path, ...place };
    const saved = await api.post("sessions/{id}/comments", { path: { id: session }, body });
    // An earlier try may have arrived after all, before the text was edited.
    if (saved.text !== text.trim()) {
      await api.patch("sessions/{id}/comments/{comment}", {
        path: { id: session, comment: id },
        body: { text },
      });
    }
    setDraft(null);
    review?.onComments();
  }

  for (const comment of review?.comments.filter(({ path }) => path === file.path) ?? []) {
    put(comment, (isQuoted) => <CommentCard key={comment.id} {...{ session, comment, isQuoted }} />);
  }
  if (review && draft) {
    put(draft, (isQuoted) => (
      <CommentForm
        key="draft"
        quote={isQuoted ? draft.quote : undefined}
        takesFocus={startedHere}
        action={t`Add comment`}
        text={draft.text}
        onText={(text) => setDraft({ ...draft, text })}
        onSave={() => save(draft)}
        onCancel={() => setDraft(null)}
      />
    ));
  }

  function gutter({ change, side, renderDefault }: GutterOptions) {
    const number = renderDefault();
    if (!review || !number) return number;
    const place = placeOf(change);
    return (
      <button
        type="button"
        className="line-number"
        tabIndex={side === place.side ? 0 : -1}
        aria-label={
          side === "old"
            ? t`Comment on old line ${{ line: String(number) }}`
            : t`Comment on line ${{ line: place.line }}`
        }
        onClick={() => {
          setStartedHere(true);
          setDraft({ ...place, id: newId(), text: draft?.text ?? "" });
        }}
      >
        {number}
      </button>
    );
  }

  return (
    <>
      {homeless}
      <DiffTable
        path={file.path}
        viewType={review?.split ? "split" : "unified"}
        diffType={file.status === "added" ? "add" : file.status === "deleted" ? "delete" : "modify"}
        renderGutter={gutter}
        {...{ hunks, between, widgets }}
      />
    </>
  );
}

/** The hunks with the unchanged lines that were asked for, and the rows that offer the rest. */
function useContextLines({ session, file, diff, isCut }: Props, turn?: string) {
  const [more, setMore] = useState<{ diff: string; source: string[]; ranges: [number, number][] }>();
  const known = more?.diff === diff ? more : undefined;
  const hunks = useMemo(() => {
    const parsed = parsePatch(diff).flatMap((each) => each.hunks);
    return (
      known?.ranges.reduce((all, range) => expandFromRawCode(all, known.source, ...range), parsed) ?? parsed
    );
  }, [diff, known]);

  async function reveal(...ranges: [number, number][]) {
    const query = { path: file.old_path ?? file.path, side: "old" as const, turn };
    const source =
      known?.source ??
      (await api.get("sessions/{id}/changes/text", { path: { id: session }, query }))
        .replace(/\n$/, "")
        .split("\n");
    setMore({ diff, source, ranges: [...(known?.ranges ?? []), ...ranges] });
  }

  function between(index: number) {
    const [above, below] = [hunks[index - 1], hunks[index]];
    const start = above ? above.oldStart + above.oldLines : 1;
    const end = below?.oldStart ?? (known ? known.source.length + 1 : start + STEP_LINES);
    // Git gives less than its full context only at the end of a file.
    const mayGoOn = !isCut && above?.changes.slice(-CONTEXT_LINES).every(({ type }) => type === "normal");
    if (end <= start || !(below || mayGoOn)) return null;
    const isAll = !!(below || known) && end - start <= 2 * STEP_LINES;
    const ranges: [number, number][] = isAll ? [[start, end]] : [];
    if (!isAll && above) ranges.push([start, start + STEP_LINES]);
    if (!isAll && below) ranges.push([end - STEP_LINES, end]);
    return (
      <Button variant="ghost" icon={UnfoldVertical} onClick={() => attempt(reveal(...ranges))}>
        {isAll
          ? plural({ count: end - start }, { one: "Show # unchanged line", other: "Show # unchanged lines" })
          : t`Show more lines`}
      </Button>
    );
  }
  return { hunks, between };
}

import { ArrowDown, LoaderCircle } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Session } from "../api/types";
import { onSend } from "../composer/sending";
import { said } from "../i18n/said";
import { Age } from "../ui/Age";
import { Button } from "../ui/Button";
import { ChatContext } from "./context";
import { type Choices, isFold, toggled, withFolds } from "./folds";
import { RowView } from "./RowView";
import { contains, type Row } from "./rows";
import type { Transcript, Window } from "./transcript";
import { FoldHeading } from "./Undone";
import { distanceToEnd, useFollow } from "./useFollow";

const LOAD_AHEAD_PX = 600;

interface Props {
  session: Session;
  transcript: Transcript;
  window: Window;
  rows: Row[];
  /** The item to jump to and highlight. */
  target?: string;
}

export function ItemList({ session, transcript, window, rows, target }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [choices, setChoices] = useState<Choices>({});
  const lines = useMemo(() => withFolds(rows, choices, target), [rows, choices, target]);
  const [start] = useState(() => lines.findIndex((line) => !isFold(line) && contains(line, target)));
  const { following, follow, pin, onScroll, onWheel, onClick } = useFollow(
    scroller,
    start < 0 && !window.more_after,
    !window.more_after,
  );
  const [opened] = useState(() => new Map<string, boolean>());
  const context = useMemo(() => ({ session: session.id, target, opened }), [session.id, target, opened]);

  // In the one render that adds older rows, the list holds its place from the end.
  const olderPages = useRef(window.olderPages);
  const shift = olderPages.current !== window.olderPages;
  useLayoutEffect(() => {
    olderPages.current = window.olderPages;
  });

  useLayoutEffect(() => {
    if (start >= 0) list.current?.scrollToIndex(start, { align: "center" });
  }, [start]);

  function loadNearEdge() {
    const element = scroller.current;
    if (!element || !list.current?.viewportSize) return;
    if (element.scrollTop < LOAD_AHEAD_PX) transcript.loadOlder();
    if (distanceToEnd(element) < LOAD_AHEAD_PX) transcript.loadNewer();
  }

  // A page that goes wholly into a closed fold resizes nothing, and so would not ask for the next.
  const foldedAtEdge = [lines[0], lines.at(-1)].some((line) => line && isFold(line) && !line.open);
  useEffect(() => {
    if (foldedAtEdge) loadNearEdge();
  });

  function toLatest() {
    if (window.more_after) return transcript.loadNewest();
    follow(true);
    pin();
  }
  useEffect(() => onSend((id) => id === session.id && toLatest()));

  return (
    <div className="transcript">
      <div
        ref={scroller}
        className="transcript-scroller"
        role="log"
        aria-label="Conversation"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
        tabIndex={0}
        onWheel={onWheel}
        onClickCapture={onClick}
        onScroll={() => {
          onScroll();
          loadNearEdge();
        }}
      >
        <ChatContext value={context}>
          <Virtualizer
            ref={list}
            data={lines}
            shift={shift}
            bufferSize={600}
            onResize={() => {
              pin();
              loadNearEdge();
            }}
          >
            {(line) =>
              isFold(line) ? (
                <div key={`fold ${line.undone.at(-1)?.item.id}`} className="chat-column">
                  <FoldHeading fold={line} onToggle={() => setChoices(toggled(choices, line))} />
                </div>
              ) : (
                <div key={line.item.id} className="chat-column">
                  <div className={line.item.undone ? "undone" : undefined}>
                    <RowView row={line} />
                  </div>
                </div>
              )
            }
          </Virtualizer>
        </ChatContext>
        <div className="chat-column transcript-end row">
          {session.state === "working" && !window.more_after && (
            <>
              <LoaderCircle className="spin" />
              <span className="truncate">{session.label ? `${said(session, "label")} ·` : "Working"}</span>
              <Age since={session.turn_started_at ?? session.state_since} />
            </>
          )}
        </div>
      </div>
      {!following && (
        <Button className="to-latest" icon={ArrowDown} onClick={toLatest}>
          Latest
        </Button>
      )}
    </div>
  );
}

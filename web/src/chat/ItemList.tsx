import { ArrowDown, LoaderCircle } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Session } from "../api/types";
import { onSend } from "../composer/sending";
import { Age } from "../ui/Age";
import { Button } from "../ui/Button";
import { ChatContext } from "./context";
import { RowView } from "./RowView";
import { contains, type Row } from "./rows";
import type { Transcript, Window } from "./transcript";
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
  const [start] = useState(() => rows.findIndex((row) => contains(row, target)));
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
            data={rows}
            shift={shift}
            bufferSize={600}
            onResize={() => {
              pin();
              loadNearEdge();
            }}
          >
            {(row) => (
              <div key={row.item.id} className="chat-column">
                <RowView row={row} />
              </div>
            )}
          </Virtualizer>
        </ChatContext>
        <div className="chat-column transcript-end row">
          {session.state === "working" && !window.more_after && (
            <>
              <LoaderCircle className="spin" /> Working{" "}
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

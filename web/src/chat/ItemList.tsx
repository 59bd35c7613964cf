import { t } from "@lingui/core/macro";
import { ArrowDown, LoaderCircle } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Session } from "../api/types";
import { onSend } from "../composer/sending";
import { said } from "../i18n/said";
import { Age } from "../ui/Age";
import { Button } from "../ui/Button";
import { ChatContext } from "./context";
import { isFold, lineOf, toggled, withFolds } from "./folds";
import type { Place } from "./places";
import { LazyRow } from "./RowView";
import type { Row } from "./rows";
import type { Transcript, Window } from "./transcript";
import { FoldHeading } from "./Undone";
import { useAnchor } from "./useAnchor";
import { distanceToEnd, useFollow } from "./useFollow";

const LOAD_AHEAD_PX = 600;

interface Props {
  session: Session;
  transcript: Transcript;
  window: Window;
  rows: Row[];
  /** The item to jump to and highlight. */
  target?: string;
  /** What to mark in it. */
  words: string[];
  place: Place;
  active: boolean;
}

export function ItemList({ session, transcript, window, rows, target, words, place, active }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const [choices, setChoices] = useState(place.choices);
  const lines = useMemo(() => withFolds(rows, choices, target), [rows, choices, target]);
  const { anchor } = window;
  const start = useMemo(() => (anchor ? lineOf(lines, anchor.item) : -1), [lines, anchor]);
  const { following, follow, pin, onScroll, onWheel, onClick } = useFollow(
    scroller,
    start < 0 && !window.more_after,
    !window.more_after,
  );
  const { opened } = place;
  const context = useMemo(() => ({ session: session.id, target, opened }), [session.id, target, opened]);

  // In the one render that adds older rows, the list holds its place from the end.
  const olderPages = useRef(window.olderPages);
  const shift = olderPages.current !== window.olderPages;
  useLayoutEffect(() => {
    olderPages.current = window.olderPages;
  });

  const isHeld = useAnchor(
    scroller,
    anchor,
    () => (start < 0 ? undefined : (list.current?.getItemOffset(start) ?? 0)),
    words,
  );

  function notePlace() {
    if (!scroller.current || !list.current?.viewportSize) return;
    place.choices = choices;
    place.anchor = undefined;
    if (following) return;
    const top = scroller.current.scrollTop;
    const index = list.current.findItemIndex(top);
    const line = lines[index];
    const item = line && (isFold(line) ? line.undone[0] : line)?.item.id;
    if (item) place.anchor = { item, offset: list.current.getItemOffset(index) - top };
  }
  const onLeaving = useRef(notePlace);
  onLeaving.current = notePlace;
  useLayoutEffect(() => () => onLeaving.current(), []);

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

  async function toStart() {
    const pane = scroller.current?.closest(".pane");
    const hadFocus = document.activeElement === scroller.current;
    follow(false);
    if (!window.more_before) return scroller.current?.scrollTo(0, 0);
    await transcript.loadOldest();
    if (hadFocus)
      requestAnimationFrame(() => pane?.querySelector<HTMLElement>(".transcript-scroller")?.focus());
  }

  // The browser's own Home and End would stop at the items that are loaded.
  useEffect(() => {
    function keyDown(event: KeyboardEvent) {
      const jump = event.key === "Home" ? toStart : event.key === "End" && toLatest;
      if (!jump || event.shiftKey || event.altKey || !isForTheChat(event.target as Element)) return;
      event.preventDefault();
      jump();
    }
    if (active) addEventListener("keydown", keyDown);
    return () => removeEventListener("keydown", keyDown);
  });

  return (
    <div className="transcript">
      <div
        ref={scroller}
        className="transcript-scroller layer"
        role="log"
        aria-label={t`Conversation`}
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
        tabIndex={0}
        onWheel={onWheel}
        onClickCapture={onClick}
        onScroll={() => {
          if (!isHeld()) onScroll();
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
                    <LazyRow row={line} />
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
              <span className="truncate">{session.label ? `${said(session, "label")} ·` : t`Working`}</span>
              <Age since={session.turn_started_at ?? session.state_since} />
            </>
          )}
        </div>
      </div>
      {!following && (
        <Button className="to-latest" icon={ArrowDown} onClick={toLatest}>
          {t`Latest`}
        </Button>
      )}
    </div>
  );
}

/** Whether Home and End have nothing else to do where the keyboard is. */
function isForTheChat(focused: Element): boolean {
  if (focused instanceof HTMLTextAreaElement) return !focused.value && !!focused.closest(".composer");
  return !focused.closest("input, select, .approval, [role=dialog], [role=menu]");
}

import { type RefObject, useCallback, useLayoutEffect, useRef } from "react";
import { clearMarks, markWords } from "./marking";
import type { Anchor } from "./places";

const SETTLE_MS = 3000;
const READER_EVENTS = ["wheel", "pointerdown", "keydown"];

/**
 * Opens a list at its anchor, and marks `words` in the target item. Rows find their heights only once they
 * are drawn, and some load more then, so the anchor is held until the reader acts or all has settled.
 * `lineTop` gives where the anchor's line begins in the list, if it is there. Gives a way to ask if it is held.
 */
export function useAnchor(
  scroller: RefObject<HTMLElement | null>,
  anchor: Anchor | undefined,
  lineTop: () => number | undefined,
  words: string[],
): () => boolean {
  const heldUntil = useRef(0);
  const placed = useRef({ top: 0, height: -1 });
  /**
   * Whether the anchor is still held. Any scroll that no change of height explains frees it, as from a screen
   * reader.
   */
  const isHeld = useCallback(() => {
    const { top, height } = placed.current;
    const element = scroller.current;
    if (element?.scrollHeight === height && Math.abs(element.scrollTop - top) > element.clientHeight / 2)
      heldUntil.current = 0;
    return performance.now() < heldUntil.current;
  }, [scroller]);
  const latest = useRef({ lineTop, words });
  latest.current = { lineTop, words };

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const stop = new AbortController();
    heldUntil.current = anchor && latest.current.lineTop() !== undefined ? performance.now() + SETTLE_MS : 0;
    let hasMarked = false;
    let frame = 0;

    function arrange() {
      const target = element.querySelector("[data-target]");
      const word = target && markWords(target, latest.current.words);
      hasMarked ||= !!word;
      const top = latest.current.lineTop();
      if (!anchor || top === undefined || !isHeld()) return;
      if (anchor.offset === undefined && target) centre(element, word || target);
      else element.scrollTop = top - (anchor.offset ?? 0);
      placed.current = { top: element.scrollTop, height: element.scrollHeight };
    }
    const observer = new MutationObserver(() => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(arrange);
    });
    observer.observe(element, { subtree: true, childList: true, attributeFilter: ["style", "data-target"] });
    const release = () => {
      heldUntil.current = 0;
    };
    for (const name of READER_EVENTS)
      addEventListener(name, release, { signal: stop.signal, capture: true, passive: true });
    arrange();
    return () => {
      stop.abort();
      observer.disconnect();
      cancelAnimationFrame(frame);
      if (hasMarked) clearMarks();
    };
  }, [scroller, anchor, isHeld]);

  return isHeld;
}

/** Scrolls something to the middle of the view, or to its start if it is taller than that. */
function centre(scroller: HTMLElement, what: Element | Range): void {
  if (what instanceof Range) what.startContainer.parentElement?.closest("details")?.setAttribute("open", "");
  const { top, height } = what.getBoundingClientRect();
  const above = Math.max(8, (scroller.clientHeight - height) / 2);
  scroller.scrollTop += top - scroller.getBoundingClientRect().top - above;
}

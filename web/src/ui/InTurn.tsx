import { type ReactNode, useLayoutEffect, useState } from "react";
import { flushSync } from "react-dom";

/** How long new parts are drawn for, between two frames. Laying them out takes about as long again. */
const BUDGET_MS = 20;
/** So many rows of a list come with it, since no room is kept for them. */
const FIRST_ROWS = 5;

/** When the first part since the last frame was drawn. */
let began: number | undefined;
const waiting = new Map<() => void, number>();

interface Props {
  /** Its place in a list or a text, which is the order of drawing. */
  place?: number;
  /** About how many lines of text it will take. That room is kept for it. */
  lines?: number;
  children: ReactNode;
}

/**
 * One of many parts that would block the page if all were drawn at once. It is drawn now if this frame has time
 * left, and otherwise in a later one. React's own deferring starts over at each event from a busy agent.
 */
export function InTurn({ place, lines, children }: Props) {
  const [isDrawn, setDrawn] = useState(
    () => hasTime() || (place !== undefined && !lines && place < FIRST_ROWS),
  );
  useLayoutEffect(() => {
    if (isDrawn) return;
    const draw = () => setDrawn(true);
    waiting.set(draw, place ?? 0);
    beginFrame();
    return () => void waiting.delete(draw);
  }, [isDrawn, place]);
  if (isDrawn) return children;
  return lines ? <div aria-busy style={{ height: `${lines}lh` }} /> : null;
}

function hasTime(): boolean {
  return performance.now() - beginFrame() < BUDGET_MS;
}

function beginFrame(): number {
  if (began === undefined) requestAnimationFrame(() => setTimeout(drawWaiting));
  began ??= performance.now();
  return began;
}

function drawWaiting(): void {
  began = undefined;
  for (const [draw] of [...waiting].sort(([, a], [, b]) => a - b)) {
    if (!hasTime()) return;
    flushSync(draw);
  }
}

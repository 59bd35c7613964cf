import { type ReactNode, useLayoutEffect, useState } from "react";
import { awaitTurn, hasSpareTime, hasTime } from "./turns";

/** So many rows of a list always come with it. */
const FIRST_ROWS = 2;

interface Props {
  /** Its place in the order of drawing. */
  place?: number;
  /** About how many lines of text it will take. That room is kept for it. */
  lines?: number;
  /** It need not wait. */
  now?: boolean;
  children: ReactNode;
}

/** One of many parts that would block the page if all were drawn at once. It is drawn now if there is time. */
export function InTurn({ place = 0, lines, now, children }: Props) {
  const [isDrawn, setDrawn] = useState(() => now || hasSpareTime());
  const isText = !!lines;
  useLayoutEffect(() => {
    if (!isDrawn) return awaitTurn({ draw: () => setDrawn(true), place, isText });
  }, [isDrawn, place, isText]);
  if (isDrawn) return children;
  return lines ? <div aria-busy style={{ height: `${lines}lh` }} /> : null;
}

/** A row of a list that may be long. No room is kept for it, so it waits only if many are new. */
export function RowInTurn({ place, children }: { place: number; children: ReactNode }) {
  const [now] = useState(() => place < FIRST_ROWS || hasTime());
  return (
    <InTurn place={place} now={now}>
      {children}
    </InTurn>
  );
}

/** A value whose changes can wait, or come faster than they can be drawn. It follows in a turn of its own. */
export function useInTurn<T>(value: T, first = value): T {
  const [shown, setShown] = useState(first);
  useLayoutEffect(() => {
    // It comes last, since it may never be done.
    if (shown !== value) return awaitTurn({ draw: () => setShown(value), place: Infinity, isText: true });
  }, [shown, value]);
  return shown;
}

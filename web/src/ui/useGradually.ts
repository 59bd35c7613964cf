import { useEffect, useState } from "react";

const ROWS_A_FRAME = 5;

/** The first rows of a list, and more with each frame. Drawing a hundred at once would block the page. */
export function useGradually<Row>(rows: Row[]): Row[] {
  const [count, setCount] = useState(ROWS_A_FRAME);
  const isPartial = count < rows.length;
  useEffect(() => {
    // Once it is whole it stays so: a row that comes later must not push another out for a frame.
    if (!isPartial) return setCount(Infinity);
    const frame = requestAnimationFrame(() => setCount(count + ROWS_A_FRAME));
    return () => cancelAnimationFrame(frame);
  }, [count, isPartial]);
  return isPartial ? rows.slice(0, count) : rows;
}

/**
 * Scrolls an element into view before the next frame. Doing so at once would lay the page out within the task that
 * has drawn it. Gives the way to call it off.
 */
export function revealSoon(element: () => Element | null | undefined): () => void {
  const frame = requestAnimationFrame(() =>
    element()?.scrollIntoView({ block: "nearest", inline: "nearest" }),
  );
  return () => cancelAnimationFrame(frame);
}

/** Scrolling by a finger, which xterm.js lacks. Sideways panning and pinching are left to the browser. */

const SLOP_PX = 8;
/** After a flick the speed falls to about a third in this time. */
const GLIDE_MS = 250;
const SLOWEST_PX_PER_MS = 0.2;
/** A finger that rested this long before it lifted made no flick. */
const REST_MS = 80;

/**
 * Follows swipes. `scroll` gets the pixels to move towards the end, and how far across the page the finger
 * came down.
 */
export function listenToSwipes(
  element: HTMLElement,
  scroll: (pixels: number, clientX: number) => void,
  signal: AbortSignal,
): void {
  let swipe: { start: PointerEvent; last: PointerEvent; speed: number } | undefined;
  let frame = 0;

  function down(event: PointerEvent) {
    cancelAnimationFrame(frame);
    const isOneFinger = event.pointerType !== "mouse" && event.isPrimary;
    const onScrollbar = (event.target as Element).closest(".scrollbar");
    swipe = isOneFinger && !onScrollbar ? { start: event, last: event, speed: 0 } : undefined;
  }

  function move(event: PointerEvent) {
    if (event.pointerId !== swipe?.start.pointerId) return;
    const pixels = swipe.last.clientY - event.clientY;
    if (swipe.last === swipe.start && Math.abs(pixels) < SLOP_PX) return;
    swipe.speed = (swipe.speed + pixels / Math.max(event.timeStamp - swipe.last.timeStamp, 8)) / 2;
    swipe.last = event;
    scroll(pixels, swipe.start.clientX);
  }

  function up(event: PointerEvent) {
    const isFlick = event.type === "pointerup" && swipe && event.timeStamp - swipe.last.timeStamp < REST_MS;
    if (swipe && isFlick) glide(swipe.speed, swipe.start.clientX, performance.now());
    swipe = undefined;
  }

  function glide(speed: number, clientX: number, since: number) {
    if (Math.abs(speed) < SLOWEST_PX_PER_MS) return;
    frame = requestAnimationFrame((now) => {
      if (signal.aborted) return;
      const slower = speed * Math.exp(Math.min(since - now, 0) / GLIDE_MS);
      scroll((speed - slower) * GLIDE_MS, clientX);
      glide(slower, clientX, now);
    });
  }

  element.addEventListener("pointerdown", down, { signal });
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", up, { signal });
  element.addEventListener("pointercancel", up, { signal });
}

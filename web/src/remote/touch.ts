/**
 * A tap clicks. A drag moves the picture and, at its edge, scrolls the window. Two fingers zoom.
 * A long press is a right click or, when the finger then moves, a drag of the mouse.
 */
import type { Button, RemoteLink } from "./link";
import type { Point, Zoom } from "./zoom";

const SLOP_PX = 10;
const LONG_PRESS_MS = 500;
const DOUBLE_TAP_MS = 300;
const SCROLL_GAIN = 2;

const distance = (a: Point, b: Point) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
const pointsOf = ({ touches }: TouchEvent) =>
  [...touches].map(({ clientX, clientY }) => ({ clientX, clientY }));
const middle = (a: Point, b: Point) => ({
  clientX: (a.clientX + b.clientX) / 2,
  clientY: (a.clientY + b.clientY) / 2,
});

export function listenToTouch(frame: HTMLElement, link: RemoteLink, zoom: Zoom, signal: AbortSignal): void {
  let gesture: "none" | "press" | "scroll" | "drag" | "pinch" = "none";
  let first = { clientX: 0, clientY: 0, time: 0 };
  let before: Point[] = [];
  let tapped = { ...first, clicks: 0 };

  const mouse = (action: "down" | "up" | "move", button: Button, at: Point, clicks = 1) =>
    link.send({ type: "pointer", action, button, clicks, ...link.placeOf(at) });
  const isLong = (event: Event) => event.timeStamp - first.time >= LONG_PRESS_MS;

  function start(event: TouchEvent) {
    event.preventDefault();
    if (gesture === "drag") mouse("up", "left", before[0] ?? first);
    before = pointsOf(event);
    first = { ...(before[0] as Point), time: event.timeStamp };
    gesture = before.length > 1 ? "pinch" : event.target === frame ? "none" : "press";
  }

  function move(event: TouchEvent) {
    const points = pointsOf(event);
    const [[was, otherWas], [now, other]] = [before, points];
    if (!was || !now || (gesture === "press" && distance(first, now) < SLOP_PX)) return;
    before = points;
    if (gesture === "press") {
      gesture = isLong(event) ? "drag" : "scroll";
      if (gesture === "drag") mouse("down", "left", first);
    }
    if (gesture === "drag") mouse("move", "left", now);
    else if (gesture === "scroll") scroll(was.clientX - now.clientX, was.clientY - now.clientY);
    else if (other && otherWas) {
      const [from, to] = [middle(was, otherWas), middle(now, other)];
      zoom.by(distance(now, other) / distance(was, otherWas) || 1, from);
      zoom.pan(from.clientX - to.clientX, from.clientY - to.clientY);
    }
  }

  function scroll(across: number, down: number) {
    const [dx, dy] = zoom.pan(across, down);
    const leftOver = Math.abs(across) > Math.abs(down) ? { dx, dy: 0 } : { dx: 0, dy };
    if (!leftOver.dx && !leftOver.dy) return;
    link.send({
      type: "wheel",
      dx: leftOver.dx * SCROLL_GAIN,
      dy: leftOver.dy * SCROLL_GAIN,
      ...link.placeOf(first),
    });
  }

  function end(event: TouchEvent) {
    if (gesture === "drag") mouse("up", "left", before[0] ?? first);
    if (gesture === "press" && event.type === "touchend") {
      const again = first.time - tapped.time < DOUBLE_TAP_MS && distance(first, tapped) < 2 * SLOP_PX;
      tapped = {
        ...(again ? tapped : first),
        time: event.timeStamp,
        clicks: again ? (tapped.clicks % 3) + 1 : 1,
      };
      const button = isLong(event) ? "right" : "left";
      mouse("move", "none", tapped);
      mouse("down", button, tapped, tapped.clicks);
      mouse("up", button, tapped, tapped.clicks);
    }
    gesture = "none";
    before = pointsOf(event);
  }

  const options = { signal, passive: false };
  frame.addEventListener("touchstart", start, options);
  frame.addEventListener("touchmove", move, options);
  frame.addEventListener("touchend", end, options);
  frame.addEventListener("touchcancel", end, options);
}

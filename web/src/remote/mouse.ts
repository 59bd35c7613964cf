import { modifiersOf } from "./keyboard";
import type { Button, RemoteLink } from "./link";
import type { Zoom } from "./zoom";

const BUTTONS: Button[] = ["left", "middle", "right"];
const PIXELS_PER_UNIT = [1, 20, 400];

export function listenToMouse(canvas: HTMLElement, link: RemoteLink, zoom: Zoom, signal: AbortSignal): void {
  let held: Button = "none";
  const where = (event: MouseEvent) => ({ ...link.placeOf(event), modifiers: modifiersOf(event) });

  function press(action: "down" | "up", event: MouseEvent) {
    const button = BUTTONS[event.button];
    if (!button) return;
    event.preventDefault();
    held = action === "down" ? button : "none";
    link.send({ type: "pointer", action, button, clicks: Math.min(event.detail || 1, 3), ...where(event) });
  }

  function move(event: MouseEvent) {
    if (held === "none" && event.target !== canvas) return;
    link.send({ type: "pointer", action: "move", button: held, ...where(event) });
  }

  function wheel(event: WheelEvent) {
    event.preventDefault();
    const unit = PIXELS_PER_UNIT[event.deltaMode] ?? 1;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    // A pinch on a touchpad arrives as a wheel with Ctrl.
    if (event.ctrlKey) zoom.by(Math.exp(-dy / 200), event);
    else link.send({ type: "wheel", dx, dy, ...where(event) });
  }

  const options = { signal, passive: false };
  canvas.addEventListener("mousedown", (event) => press("down", event), options);
  canvas.addEventListener("wheel", wheel, options);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), options);
  // A drag goes on outside the picture.
  addEventListener("mousemove", move, options);
  addEventListener("mouseup", (event) => held !== "none" && press("up", event), options);
}

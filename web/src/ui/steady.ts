/** Guards for a press that was aimed at something else, which has since moved away or changed. */
import { useEffect, useState } from "react";

const CONTROL = "button, a, input, [role=menuitem], [role=option]";
/** About as long as a person takes to notice a change and hold back. */
const NOTICE_MS = 500;

/**
 * True for a moment after something appears, or its `place` among its neighbours changes.
 * Given as `data-moving`, it keeps the pointer and shortcuts from the buttons inside.
 */
export function useMoving(place: string | number): true | undefined {
  const [restingAt, setRestingAt] = useState<typeof place>();
  useEffect(() => {
    setRestingAt(undefined);
    const timer = setTimeout(() => setRestingAt(place), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [place]);
  return restingAt !== place || undefined;
}

/** Keeps the second click of a double click from pressing what the first one brought under the pointer. */
export function dropStrayClicks(): void {
  let first: { control: Element; label: string; box: DOMRect } | undefined;
  const labelOf = (control: Element) => control.ariaLabel ?? control.textContent;
  function click(event: MouseEvent) {
    const control = (event.target as Element).closest(CONTROL);
    if (event.detail === 1) {
      first = control
        ? { control, label: labelOf(control), box: control.getBoundingClientRect() }
        : undefined;
    } else if (event.detail > 1 && first && control) {
      const { left, right, top, bottom } = first.box;
      const samePlace = event.x >= left && event.x <= right && event.y >= top && event.y <= bottom;
      if (!samePlace || (control === first.control && labelOf(control) === first.label)) return;
      event.preventDefault();
      event.stopPropagation();
    }
  }
  addEventListener("click", click, { capture: true });
}

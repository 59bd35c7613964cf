import {
  type MouseEvent,
  type RefObject,
  useCallback,
  useLayoutEffect,
  useRef,
  useState,
  type WheelEvent,
} from "react";

const AT_END_PX = 8;

/** Keeps a scroller at its end as content grows, until the reader scrolls up. */
export function useFollow(scroller: RefObject<HTMLElement | null>, initially: boolean, hasEnd: boolean) {
  const [following, setFollowing] = useState(initially);
  const last = useRef({ following: initially, top: 0, height: 0 }).current;

  const pin = useCallback(() => {
    const element = scroller.current;
    if (!element) return;
    // A move by the reader may come before its scroll event.
    if (last.following && !movedUp(element, last)) {
      element.scrollTop = element.scrollHeight;
      last.top = element.scrollTop;
    }
    last.height = element.scrollHeight;
  }, [scroller, last]);

  const follow = useCallback(
    (value: boolean) => {
      last.following = value;
      last.top = scroller.current?.scrollTop ?? 0;
      setFollowing(value);
    },
    [scroller, last],
  );

  useLayoutEffect(() => {
    const observer = new ResizeObserver(pin);
    for (const element of [scroller.current, ...(scroller.current?.children ?? [])]) {
      if (element) observer.observe(element);
    }
    return () => observer.disconnect();
  }, [scroller, pin]);

  function onScroll() {
    const element = scroller.current;
    if (!element) return;
    if (movedUp(element, last)) follow(false);
    else if (distanceToEnd(element) <= AT_END_PX && element.scrollTop > last.top) follow(hasEnd);
    last.top = element.scrollTop;
    last.height = element.scrollHeight;
  }

  function onWheel(event: WheelEvent) {
    if (event.deltaY < 0 && scroller.current?.scrollTop) follow(false);
  }

  /** Lets what the reader unfolds open downward from their click, so that it does not push itself out of view. */
  function onClick(event: MouseEvent) {
    if (!last.following || !(event.target as Element).closest("[aria-expanded=false], summary")) return;
    follow(false);
    const settle = () => scroller.current && distanceToEnd(scroller.current) <= AT_END_PX && follow(true);
    requestAnimationFrame(() => requestAnimationFrame(settle));
  }

  return { following, follow, pin, onScroll, onWheel, onClick };
}

export function distanceToEnd(element: HTMLElement): number {
  return element.scrollHeight - element.scrollTop - element.clientHeight;
}

/** Whether the reader has scrolled up. The list also moves itself up when rows shrink, but that changes its height. */
function movedUp(element: HTMLElement, last: { top: number; height: number }): boolean {
  return (
    element.scrollTop < last.top && element.scrollHeight === last.height && distanceToEnd(element) > AT_END_PX
  );
}

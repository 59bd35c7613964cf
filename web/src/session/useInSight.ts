import { type RefObject, useEffect, useState } from "react";

const MOST_OF_IT = 0.9;

/** Those of the sessions whose pane in `panes` is on the screen, and not scrolled away. */
export function useInSight(panes: RefObject<HTMLElement | null>, ids: string[]): string[] {
  const [inSight, setInSight] = useState<Record<string, boolean>>({});
  const shown = ids.join();
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        const changes = entries.map(({ target, intersectionRatio }) => [
          (target as HTMLElement).dataset.session,
          intersectionRatio >= MOST_OF_IT,
        ]);
        setInSight((before) => ({ ...before, ...Object.fromEntries(changes) }));
      },
      { threshold: MOST_OF_IT },
    );
    for (const pane of panes.current?.children ?? []) observer.observe(pane);
    return () => {
      observer.disconnect();
      setInSight({});
    };
  }, [panes, shown]);
  return ids.length > 1 ? ids.filter((id) => inSight[id]) : ids;
}

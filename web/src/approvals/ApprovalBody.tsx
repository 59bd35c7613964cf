import { t } from "@lingui/core/macro";
import { ArrowDown } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Button } from "../ui/Button";

const AT_END_PX = 8;

interface Props {
  children: ReactNode;
  /** Called when the end of the content is in sight. */
  onEnd: (reached: true) => void;
}

/** What an approval asks about. If it is too long for its card it scrolls, and says that there is more. */
export function ApprovalBody({ children, onEnd }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [more, setMore] = useState(false);

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    function measure() {
      const isCut = element.scrollHeight - element.scrollTop - element.clientHeight > AT_END_PX;
      setMore(isCut);
      if (!isCut) onEnd(true);
    }
    const observer = new ResizeObserver(measure);
    for (const part of [element, ...element.children]) observer.observe(part);
    element.addEventListener("scroll", measure);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, [onEnd]);

  const pageDown = () => scroller.current?.scrollBy(0, scroller.current.clientHeight * 0.7);
  return (
    <div className="approval-window" data-more={more}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <div ref={scroller} className="approval-body" tabIndex={0}>
        {children}
      </div>
      {more && (
        <Button className="approval-more" icon={ArrowDown} tabIndex={-1} onClick={pageDown}>
          {t`Read on`}
        </Button>
      )}
    </div>
  );
}

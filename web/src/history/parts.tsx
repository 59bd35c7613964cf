import { t } from "@lingui/core/macro";
import { Button } from "../ui/Button";
import { formatTime } from "../ui/format";

/** A moment in short: the time for today, the day for this year, and else the year too. */
export function When({ at }: { at: number }) {
  const [then, now] = [new Date(at * 1000), new Date()];
  const year = then.getFullYear() === now.getFullYear() ? undefined : "numeric";
  const today = then.toDateString() === now.toDateString();
  return (
    <time title={formatTime(at)}>
      {formatTime(at, today ? { timeStyle: "short" } : { year, month: "short", day: "numeric" })}
    </time>
  );
}

export function More({ more }: { more?: () => void }) {
  return (
    more && (
      <Button className="history-more" onClick={more}>
        {t`Show older`}
      </Button>
    )
  );
}

import { t } from "@lingui/core/macro";
import { Gauge } from "lucide-react";
import type { Session } from "../api/types";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { extra } from "../ui/extras";
import { formatCount } from "../ui/format";
import { Popover } from "../ui/Popover";
import { NEARLY_FULL, percent, toneOf } from "./shares";

const ContextDetails = extra(() => import("./ContextDetails"));

/** How full the model's context is. It opens to the numbers, and to the limits of the user's plan. */
export function ContextMeter({ session: { context, limits } }: { session: Session }) {
  const now = Date.now() / 1000 + useStore((state) => state.clockOffset);
  // What was used of a window that has since ended says nothing about the new one.
  const current = limits.filter(({ resets_at }) => !resets_at || resets_at > now);
  if (!context && !current.length) return null;
  const share = context?.limit ? context.used / context.limit : undefined;
  const planShare = Math.max(0, ...current.map(({ used_percent }) => used_percent / 100));
  const amount = share === undefined ? formatCount(context?.used ?? 0) : percent(share);
  const showsPlan = !context || (planShare >= NEARLY_FULL && planShare > (share ?? 0));
  const shown = showsPlan ? planShare : share;
  return (
    <Popover
      label={t`Context and limits`}
      trigger={
        <Button
          variant="ghost"
          className="context-meter"
          data-tone={toneOf(shown ?? 0)}
          aria-label={showsPlan ? undefined : t`Context: ${amount}`}
          title={t`Context and limits`}
        >
          {shown === undefined ? <Gauge /> : <Ring share={shown} />}
          {showsPlan ? t`Plan ${{ share: percent(planShare) }}` : amount}
        </Button>
      }
    >
      <ContextDetails context={context} limits={current} />
    </Popover>
  );
}

function Ring({ share }: { share: number }) {
  return (
    <svg className="ring" viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="6" opacity="0.25" />
      <circle cx="8" cy="8" r="6" pathLength="1" strokeDasharray={`${share} 1`} />
    </svg>
  );
}

import { t } from "@lingui/core/macro";
import type { Session } from "../api/types";
import { formatCount, formatNumber, formatTime } from "../ui/format";
import { percent, toneOf } from "./shares";

/** The numbers behind the context meter. */
export default function ContextDetails({ context, limits }: Pick<Session, "context" | "limits">) {
  const share = context?.limit ? context.used / context.limit : undefined;
  const used = formatCount(context?.used ?? 0);
  return (
    <div className="stack">
      {context && (
        <Bar
          name={t`Context`}
          share={share}
          detail={
            context.limit ? t`${used} of ${{ limit: formatCount(context.limit) }} tokens` : t`${used} tokens`
          }
        />
      )}
      {limits.map(({ minutes, used_percent, resets_at }, place) => (
        <Bar
          key={place}
          name={t`Plan limit for ${{ period: period(minutes) }}`}
          share={used_percent / 100}
          detail={resets_at ? t`Resets ${{ time: formatTime(resets_at) }}` : ""}
        />
      ))}
    </div>
  );
}

function period(minutes: number): string {
  const [unit, length] =
    minutes % 1440 === 0 ? ["day", 1440] : minutes % 60 === 0 ? ["hour", 60] : ["minute", 1];
  return formatNumber(minutes / length, { style: "unit", unit, unitDisplay: "long" });
}

function Bar({ name, share, detail }: { name: string; share?: number; detail: string }) {
  return (
    <div className="share" data-tone={toneOf(share ?? 0)}>
      <p className="row">
        <strong className="grow">{name}</strong>
        {share !== undefined && <span className="toned">{percent(share)}</span>}
      </p>
      {share !== undefined && <meter aria-label={name} value={share} />}
      <p className="muted">{detail}</p>
    </div>
  );
}

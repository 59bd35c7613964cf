import { t } from "@lingui/core/macro";
import { type PointerEvent, useState } from "react";
import { formatCount } from "../ui/format";
import { type Day, type Measure, roundedUp } from "./figures";
import { formatCost, formatDay, formatDollars } from "./words";

/** A stacked bar for each day. A slider lies over the bars, so that keys, a finger or a pointer pick a day. */
export function Chart({ days, measure }: { days: Day[]; measure: Measure }) {
  const [picked, setPicked] = useState<string>();
  const shown = days.find(({ day }) => day === picked) ?? days.at(-1);
  if (!shown) return null;
  const top = roundedUp(Math.max(...days.map((day) => day[measure] ?? 0)));
  const digits = { minimumFractionDigits: top % 2 ? 2 : 0, maximumFractionDigits: 4 };
  const mark = (amount: number) => (measure === "cost" ? formatDollars(amount, digits) : formatCount(amount));
  const [day, tokens, cost] = [formatDay(shown.day, "short"), formatCount(shown.tokens), formatCost(shown)];
  const told = shown.cost === null ? t`${day}: ${tokens} tokens` : t`${day}: ${tokens} tokens, about ${cost}`;

  function point({ currentTarget, clientX }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPicked((before) => days[Math.floor(((clientX - left) / width) * days.length)]?.day ?? before);
  }

  return (
    <div className="usage-chart">
      <p aria-hidden="true">{told}</p>
      <div className="usage-scale" aria-hidden="true">
        {[top, top / 2, 0].map((amount) => (
          <span key={amount}>{mark(amount)}</span>
        ))}
      </div>
      <div className="usage-bars" onPointerDown={point} onPointerMove={point}>
        {days.map((each) => (
          <div key={each.day} data-picked={each === shown || undefined}>
            {each.amounts.map(
              (amount, colour) =>
                amount > 0 && (
                  <i key={colour} data-colour={colour} style={{ height: `${(100 * amount) / top}%` }} />
                ),
            )}
          </div>
        ))}
        <input
          type="range"
          aria-label={t`Day in the chart`}
          aria-valuetext={told}
          max={days.length - 1}
          value={days.indexOf(shown)}
          onChange={({ target }) => setPicked(days[target.valueAsNumber]?.day)}
        />
      </div>
      <div className="usage-dates" aria-hidden="true">
        {[0, days.length >> 1, -1].map((place) => (
          <span key={place}>{formatDay(days.at(place)?.day ?? "")}</span>
        ))}
      </div>
    </div>
  );
}

/** The figures of usage as text. */
import { t } from "@lingui/core/macro";
import { formatNumber, formatTime } from "../ui/format";
import { type Figures, startOf } from "./figures";

export const formatDollars = (amount: number, options: Intl.NumberFormatOptions = {}) =>
  formatNumber(amount, { style: "currency", currency: "USD", ...options });

/** A cost in words. A plus says that tokens of an unknown price come on top. */
export function formatCost({ cost, isPartial }: Figures): string {
  if (cost === null) return t`Unknown`;
  if (isPartial) return `${formatDollars(cost)}+`;
  return cost > 0 && cost < 0.005 ? `<${formatDollars(0.01)}` : formatDollars(cost);
}

export const formatDay = (day: string, weekday?: "short") =>
  formatTime(startOf(day), { weekday, month: "short", day: "numeric" });

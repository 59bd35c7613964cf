/** How a share of a limit, from 0 to 1, is shown. */
import { formatNumber } from "../ui/format";

export const NEARLY_FULL = 0.8;
const FULL = 0.95;

export const toneOf = (share: number) =>
  share >= FULL ? "error" : share >= NEARLY_FULL ? "attention" : "neutral";
export const percent = (share: number) => formatNumber(share, { style: "percent" });

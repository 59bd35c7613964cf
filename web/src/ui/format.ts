/** Numbers, times and lists, as the dashboard's language writes them. */
import { i18n } from "@lingui/core";

const AGES = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
] as const;

const language = () => i18n.locale || "en";

/** The number formats made so far. Making one costs far more than using it, and ages are drawn each second. */
const numberFormats = new Map<string, Intl.NumberFormat>();
const timeFormats = new Map<string, Intl.DateTimeFormat>();

export function formatNumber(value: number, options: Intl.NumberFormatOptions = {}): string {
  const key = language() + JSON.stringify(options);
  const format = numberFormats.get(key) ?? new Intl.NumberFormat(language(), options);
  numberFormats.set(key, format);
  return format.format(value);
}

export const formatCount = (count: number) =>
  formatNumber(count, { notation: "compact", maximumFractionDigits: 1 }).replace("K", "k");

export const formatList = (parts: string[]) =>
  new Intl.ListFormat(language(), { style: "narrow" }).format(parts);

/** A time as the browser's own region writes it, if it names one for this language. */
export function formatTime(
  at: number,
  options: Intl.DateTimeFormatOptions = { dateStyle: "medium", timeStyle: "short" },
): string {
  const regional = navigator.languages.find((tag) => tag.startsWith(`${language()}-`));
  const date = new Date(at * 1000);
  if (Number.isNaN(date.getTime())) return "";
  // A format keeps the time zone that it was made in, and a device may travel.
  const key = JSON.stringify([regional ?? language(), options, date.getTimezoneOffset()]);
  const format = timeFormats.get(key) ?? new Intl.DateTimeFormat(regional ?? language(), options);
  timeFormats.set(key, format);
  return format.format(date);
}

/** A time of day, with its date unless that is today. */
export function formatMoment(at: number): string {
  const isToday = new Date(at * 1000).toDateString() === new Date().toDateString();
  return formatTime(at, {
    hour: "numeric",
    minute: "2-digit",
    ...(!isToday && { month: "short", day: "numeric" }),
  });
}

export const baseName = (path: string) => path.split("/").findLast(Boolean) ?? path;

export function formatDuration(seconds: number): string {
  const [unit, length] = AGES.find(([, length]) => seconds >= length) ?? AGES[3];
  return formatNumber(Math.max(0, Math.floor(seconds / length)), {
    style: "unit",
    unit,
    unitDisplay: "narrow",
  });
}

export const formatMilliseconds = (count: number) =>
  formatNumber(Math.round(count), { style: "unit", unit: "millisecond" });

export function formatBytes(bytes: number): string {
  if (bytes < 1e3) return `${formatNumber(bytes)} B`; // Intl spells this unit out
  const [unit, size] = bytes < 1e6 ? ["kilobyte", 1e3] : bytes < 1e9 ? ["megabyte", 1e6] : ["gigabyte", 1e9];
  const digits = bytes < 1e6 ? 0 : 1;
  return formatNumber(bytes / size, {
    style: "unit",
    unit,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

/** Makes the first formats ahead of the first render. They load their language's data, which is slow. */
export function prepareFormats(): void {
  formatTime(Date.now() / 1000);
  formatDuration(0);
  formatCount(0);
}

/** Times still to come, as people type them. `cli/times.py` reads the same forms for `roost send --at`. */

const DELAY = /^(?:(\d{1,4})d)?(?:(\d{1,5})h)?(?:(\d{1,6})m)?(?:(\d{1,8})s)?$/;
const CLOCK = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/;
const DATED = /^(\d{4}-\d\d-\d\d)[ T]((?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?$/;
const AHEAD_SECONDS = 366 * 86400;

export type Misread = "unreadable" | "passed" | "too_far";

/**
 * A typed time in seconds since the epoch, like `now`. `03:00` is the next time that this device's clock
 * shows that.
 */
export function readTime(given: string, now: number): number | Misread {
  const text = given.trim();
  const at = text ? (afterDelay(text, now) ?? nextOnClock(text, now) ?? onDate(text)) : undefined;
  if (at === undefined || Number.isNaN(at)) return "unreadable";
  return at < now ? "passed" : at > now + AHEAD_SECONDS ? "too_far" : at;
}

/** A text that `readTime` reads as this time. */
export function writeTime(at: number): string {
  const local = new Date((at - offsetAt(at)) * 1000).toISOString();
  return local.slice(0, 19).replace("T", " ").replace(/:00$/, "");
}

const offsetAt = (at: number) => new Date(at * 1000).getTimezoneOffset() * 60;
const numbers = (match: RegExpExecArray) => match.slice(1).map((part) => Number(part ?? 0));

function afterDelay(text: string, now: number): number | undefined {
  const match = DELAY.exec(text.toLowerCase().replaceAll(" ", ""));
  if (!match) return;
  const [days = 0, hours = 0, minutes = 0, seconds = 0] = numbers(match);
  return now + ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
}

function nextOnClock(text: string, now: number): number | undefined {
  const match = CLOCK.exec(text);
  if (!match) return;
  const today = new Date(now * 1000);
  const times = [0, 1].flatMap((days) => {
    const day = new Date(today.getFullYear(), today.getMonth(), today.getDate() + days, ...numbers(match));
    const at = day.getTime() / 1000;
    // In the night when clocks go back, they show some times twice.
    const again = at + offsetAt(at + 86400) - offsetAt(at);
    return writeTime(again) === writeTime(at) ? [at, again] : [at];
  });
  return times.find((at) => at > now);
}

function onDate(text: string): number | undefined {
  const [, date, time, zone = ""] = DATED.exec(text.toUpperCase()) ?? [];
  // `Date` would take 30 February for a day in March.
  if (!date || !new Date(date).toJSON()?.startsWith(date)) return;
  const offset = zone.replace(/(\d\d):?(\d\d)?/, (_, hours, minutes = "00") => `${hours}:${minutes}`);
  return Date.parse(`${date}T${time}${offset}`) / 1000;
}

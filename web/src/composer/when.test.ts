import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { readTime, writeTime } from "./when";

beforeAll(() => vi.stubEnv("TZ", "Europe/Berlin"));
afterAll(() => vi.unstubAllEnvs());

const at = (time: string) => Date.parse(time) / 1000;
const NOW = at("2027-01-30T22:00+01:00");

test.each([
  ["03:00", "2027-01-31T03:00+01:00"],
  [" 3:00 ", "2027-01-31T03:00+01:00"],
  ["22:00", "2027-01-31T22:00+01:00"],
  ["22:00:30", "2027-01-30T22:00:30+01:00"],
  ["15s", "2027-01-30T22:00:15+01:00"],
  ["90m", "2027-01-30T23:30+01:00"],
  ["1D 1h30m", "2027-01-31T23:30+01:00"],
  ["2027-07-01 03:00", "2027-07-01T03:00+02:00"],
  ["2027-01-31t03:00z", "2027-01-31T03:00Z"],
  ["2027-01-31 09:00+0900", "2027-01-31T00:00Z"],
  ["2027-01-31 09:00-05", "2027-01-31T14:00Z"],
])("%s is %s", (text, time) => {
  expect(readTime(text, NOW)).toBe(at(time));
  expect(readTime(writeTime(at(time)), NOW)).toBe(at(time));
});

test.each(["", "noon", "90", "-5m", "24:00", "3:60", "2027-01-31", "2027-02-30 03:00", "2027-13-01 03:00"])(
  "“%s” is no time",
  (text) => expect(readTime(text, NOW)).toBe("unreadable"),
);

test("a time must be within the coming year", () => {
  expect(readTime("2027-01-30 21:59", NOW)).toBe("passed");
  expect(readTime("367d", NOW)).toBe("too_far");
});

test("a time of day follows the clock when that is changed", () => {
  expect(readTime("08:00", at("2027-03-27T22:00+01:00"))).toBe(at("2027-03-28T08:00+02:00"));
  expect(readTime("02:30", at("2027-10-31T02:45+02:00"))).toBe(at("2027-10-31T02:30+01:00"));
});

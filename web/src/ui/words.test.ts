import { expect, test } from "vitest";
import { anyOf, bestPlace } from "./words";

test("words are found as they are written, the longest first", () => {
  expect("A.b* axb a".match(anyOf(["a", "a.b*"]))).toEqual(["A.b*", "a", "a"]);
});

test("a hit opens where its words stand together, or else at the longest", () => {
  expect(bestPlace("count, retry, Retry\ncount", ["retry", "count"])).toBe(14);
  expect(bestPlace("to do: walrus", ["to", "walrus"])).toBe(7);
  expect(bestPlace("nothing", ["walrus"])).toBe(-1);
});

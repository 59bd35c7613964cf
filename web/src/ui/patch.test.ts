import { expect, test } from "vitest";
import { parsePatch } from "./patch";

const read = (text: string) =>
  parsePatch(text).map(({ name, isNumbered, hunks }) => [
    name,
    isNumbered,
    hunks.flatMap(({ changes }) => changes.map(({ type, content }) => `${type} ${content}`)),
  ]);

test("lines that look like a file's heading stay lines inside a hunk", () => {
  expect(read("@@ -4 +4 @@\n--- old\n+++ new\n@@ -9 +9,0 @@\n-x\n")).toEqual([
    ["", true, ["delete -- old", "insert ++ new", "delete x"]],
  ]);
});

test("an agent's loose diff loses no line and no file", () => {
  expect(read("Index: a\n--- a\n+++ a\n@@\n-1\nBinary-like text\n+2\n--- gone\n+++ /dev/null")).toEqual([
    ["a", false, ["delete 1", "normal Binary-like text", "insert 2"]],
    ["gone → /dev/null", true, []],
  ]);
});

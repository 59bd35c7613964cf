import { expect, test } from "vitest";
import { isReport, readable } from "./keys";

test.each([
  ["ls 한글\r", "ls 한글↵"],
  ["\x1b[A\x1bOB\x1b[5~", "↑↓‹PgUp›"],
  ["\x1b[200~pasted\x1b[201~\x7f", "pasted⌫"],
  ["\x03\x1b\x1b[15~", "‹Ctrl+C›‹Esc›‹Esc›[15~"],
])("%j reads as %s", (keys, text) => {
  expect(readable(keys)).toBe(text);
  expect(isReport(keys)).toBe(false);
});

test.each(["\x1b[<64;3;4M", "\x1b[I", "\x1b[O", "\x1b[?1;2c", "\x1b]11;rgb:0/0/0\x07"])(
  "%j is no key",
  (input) => {
    expect(isReport(input)).toBe(true);
  },
);

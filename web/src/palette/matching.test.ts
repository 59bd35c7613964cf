import { expect, test } from "vitest";
import { contains, names } from "./matching";

test("a command is found by the start of its words only", () => {
  expect(names("tab ne", "Next tab")).toBe(true);
  expect(names("", "Next tab")).toBe(true);
  expect(names("low", "Allow everything")).toBe(false);
  expect(names("rup", "Interrupt the turn")).toBe(false);
});

test("a session is found by any part, in any case and composition", () => {
  expect(contains("LOW main", "Slow tests", null, "main")).toBe(true);
  expect(contains("오류".normalize("NFD"), "로그인 오류가")).toBe(true);
  expect(contains("slow docs", "Slow tests")).toBe(false);
});

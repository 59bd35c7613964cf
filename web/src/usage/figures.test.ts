import { expect, test } from "vitest";
import { COLOURS, daysOf, figuresOf, lastDays, partsOf, type Row, roundedUp } from "./figures";

const row = (day: string, model: string, cost: number | null): Row => ({
  ...{ day, model, cost, provider: "claude", folder: "/src" },
  ...{ input_tokens: 1, output_tokens: 2, cached_tokens: 4 },
});

test("an unknown price is never shown as nothing to pay", () => {
  const [known, unknown] = [row("2026-01-01", "a", 2), row("2026-01-01", "b", null)];
  expect(figuresOf([unknown])).toMatchObject({ cost: null, tokens: 7 });
  expect(figuresOf([known, unknown])).toMatchObject({ cost: 2, isPartial: true, tokens: 14 });
});

test("the chart has every day and loses none of the small parts", () => {
  const rows = Array.from({ length: COLOURS + 2 }, (_, n) => row("2026-03-01", `m${n}`, n + 1));
  const days = daysOf(
    rows,
    lastDays(2, new Date(2026, 2, 1, 0, 5)),
    partsOf(rows, "model", "cost"),
    "model",
    "cost",
  );
  expect(days.map(({ day, amounts }) => [day, ...amounts])).toEqual([
    ["2026-02-28", 0, 0, 0, 0, 0, 0, 0],
    ["2026-03-01", 8, 7, 6, 5, 4, 3, 3],
  ]);
  expect([0, 0.031, 36, 100, 850].map(roundedUp)).toEqual([1, 0.04, 40, 100, 1000]);
});

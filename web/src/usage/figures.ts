/** The rows of a usage report, added up as the page shows them. */
import type { Schema } from "../api/types";

export type Row = Schema<"UsageRow">;
export type Split = "provider" | "model" | "folder";
export type Measure = "cost" | "tokens";

/** How many parts get a colour of their own. The others share the next. */
export const COLOURS = 6;

export interface Figures {
  input: number;
  output: number;
  cached: number;
  tokens: number;
  /** The estimated cost. Null if no price is known. */
  cost: number | null;
  /** Some of the tokens have no price. */
  isPartial: boolean;
}

export interface Part extends Figures {
  name: string;
  colour: number;
}

export interface Day extends Figures {
  day: string;
  /** The measure's amount, by colour. */
  amounts: number[];
}

export function figuresOf(rows: Row[]): Figures {
  const sum = (of: (row: Row) => number) => rows.reduce((total, row) => total + of(row), 0);
  const input = sum((row) => row.input_tokens);
  const output = sum((row) => row.output_tokens);
  const cached = sum((row) => row.cached_tokens);
  const priced = rows.filter((row) => row.cost !== null).length;
  const cost = priced || !rows.length ? sum((row) => row.cost ?? 0) : null;
  return { input, output, cached, tokens: input + output + cached, cost, isPartial: priced < rows.length };
}

/** Each agent, model or project, the largest first. */
export function partsOf(rows: Row[], split: Split, measure: Measure): Part[] {
  return [...grouped(rows, (row) => row[split] ?? "")]
    .map(([name, own]) => ({ name, ...figuresOf(own) }))
    .sort((a, b) => (b[measure] ?? 0) - (a[measure] ?? 0) || b.tokens - a.tokens)
    .map((part, place) => ({ ...part, colour: Math.min(place, COLOURS) }));
}

/** Each of the `days`, and any other that a row has. */
export function daysOf(rows: Row[], days: string[], parts: Part[], split: Split, measure: Measure): Day[] {
  const colours = new Map(parts.map(({ name, colour }) => [name, colour]));
  const byDay = grouped(rows, (row) => row.day);
  return [...new Set([...days, ...byDay.keys()])].sort().map((day) => {
    const own = byDay.get(day) ?? [];
    const byColour = grouped(own, (row) => colours.get(row[split] ?? ""));
    const amounts = Array.from({ length: COLOURS + 1 }, (_, colour) => byColour.get(colour) ?? []).map(
      (some) => figuresOf(some)[measure] ?? 0,
    );
    return { day, amounts, ...figuresOf(own) };
  });
}

/** This many local days up to today, as a report names them. */
export function lastDays(count: number, today = new Date()): string[] {
  return Array.from({ length: count }, (_, place) => {
    const date = today.getDate() - (count - 1 - place);
    return new Date(Date.UTC(today.getFullYear(), today.getMonth(), date)).toISOString().slice(0, 10);
  });
}

/** When a local day begins, in seconds. */
export const startOf = (day: string) => new Date(`${day}T00:00`).getTime() / 1000;

/** A round number that is at least this large, for the top of an axis. */
export function roundedUp(amount: number): number {
  const unit = 10 ** Math.floor(Math.log10(amount || 1));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * unit >= amount) ?? 10);
}

function grouped<Key>(rows: Row[], keyOf: (row: Row) => Key): Map<Key, Row[]> {
  const groups = new Map<Key, Row[]>();
  for (const row of rows) groups.get(keyOf(row))?.push(row) ?? groups.set(keyOf(row), [row]);
  return groups;
}

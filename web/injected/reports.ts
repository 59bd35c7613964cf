/** What the scripts report to the daemon, which fills in the fields that are left out. */
import type * as api from "../src/api/types";

type Needing<Whole, Key extends keyof Whole> = Pick<Whole, Key> & Partial<Whole>;

export type Choice = Needing<api.Approval["choices"][number], "id" | "label" | "effect">;
export type Question = Needing<Omit<api.Question, "options">, "text"> & {
  options: { label: string }[];
};
export type Approval = Needing<Omit<api.Approval, "choices" | "questions">, "id" | "kind" | "title"> & {
  choices: Choice[];
  questions?: Question[];
};
export type Tool = Needing<api.Tool, "name" | "input" | "status">;
export type Item = Needing<Omit<api.Item, "tool">, "id" | "at" | "kind" | "text"> & { tool?: Tool };

export interface Entry {
  item: Item;
  streaming?: boolean;
  restored?: boolean;
}

/** The user's answer to an approval: a choice, or the texts for each of its questions. */
export interface Answer {
  approval: string;
  choice: string | null;
  answers: string[][] | null;
}

import type { Item } from "../api/types";
import { contains, type Row } from "./rows";

/** The heading of a run of rows that the agent has dropped. */
export interface Fold {
  undone: Row[];
  open: boolean;
}

/** What the reader has opened or closed, by item, since a run grows at both ends as pages load. */
export type Choices = Record<string, boolean>;

export const isFold = (line: Row | Fold): line is Fold => "undone" in line;

/** The lines of the chat. An open fold's rows follow it, so that a long run is as cheap as any other rows. */
export function withFolds(rows: Row[], choices: Choices, target?: string): (Row | Fold)[] {
  const lines: (Row | Fold)[] = [];
  for (const row of rows) {
    const last = lines.at(-1);
    if (!row.item.undone) lines.push(row);
    else if (last && isFold(last)) last.undone.push(row);
    else lines.push({ undone: [row], open: false });
  }
  return lines.flatMap((line) => {
    if (!isFold(line)) return [line];
    const { undone } = line;
    const chosen = undone.map(({ item }) => choices[item.id]).find((choice) => choice !== undefined);
    const open = chosen ?? undone.some((row) => contains(row, target));
    return [{ undone, open }, ...(open ? undone : [])];
  });
}

/** The line that shows an item: its row, or else the closed fold that holds it. -1 if there is none. */
export function lineOf(lines: (Row | Fold)[], item: string): number {
  return lines.findLastIndex((line) =>
    (isFold(line) ? line.undone : [line]).some((row) => contains(row, item)),
  );
}

export function toggled(choices: Choices, { undone, open }: Fold): Choices {
  return { ...choices, ...Object.fromEntries(undone.map(({ item }) => [item.id, !open])) };
}

/** The prompt that is most likely wanted back: the last one that was tried, or else the one gone back to. */
export function droppedPrompt({ undone }: Fold): Item | undefined {
  const prompts = undone.map(({ item }) => item).filter(({ kind, parent }) => kind === "user" && !parent);
  return prompts.findLast((prompt) => prompt.undoes || prompt === undone.at(-1)?.item) ?? prompts[0];
}

import type { Item, Tail } from "../api/types";

/** An item with what belongs under it: a command's output, and a subagent's work. */
export interface Row {
  item: Item;
  streaming: boolean;
  output: Row[];
  work: Row[];
}

export function toRows(items: Item[], tails: Tail[], showActivity: boolean, target?: string): Row[] {
  const rows: Row[] = [];
  const calls = new Map<string | null, Row>();
  const add = (item: Item, streaming: boolean) => {
    const isActivity = item.kind === "thinking" || item.kind === "terminal";
    if (isActivity && item.id !== target && (!showActivity || !item.text.trim())) return;
    const row = { item, streaming, output: [], work: [] };
    const under = (id: string | null) => (calls.get(id)?.item.undone === item.undone ? calls.get(id) : null);
    (under(item.call)?.output ?? under(item.parent)?.work ?? rows).push(row);
    if (item.kind === "tool") calls.set(item.id, row);
  };
  for (const item of items) add(item, false);
  for (const tail of tails) if (!items.some(({ id }) => id === tail.id)) add(asItem(tail), true);
  return rows;
}

/** Whether two rows show the same. */
export function isSame(one: Row, other: Row): boolean {
  const areSame = (rows: Row[], others: Row[]) =>
    rows.length === others.length && rows.every((row, at) => isSame(row, others[at] as Row));
  return one.item === other.item && areSame(one.output, other.output) && areSame(one.work, other.work);
}

export function contains(row: Row, id: string | undefined): boolean {
  return row.item.id === id || [...row.output, ...row.work].some((inner) => contains(inner, id));
}

function asItem({ id, kind, text, parent }: Tail): Item {
  return {
    id,
    kind,
    text,
    parent,
    at: 0,
    tool: null,
    call: null,
    is_error: false,
    position: 0,
    truncated: false,
    undoes: null,
    undone: false,
    attachments: [],
  };
}

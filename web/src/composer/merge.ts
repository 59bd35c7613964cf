const BREAK = "\n\n";

/**
 * One draft from two that were typed apart: what only `theirs` has, then all of `mine`, so that the caret stays
 * where the user is typing. `known` are the earlier texts from which `mine` was made; what was removed from
 * them here does not come back.
 */
export function mergeDrafts(mine: string, theirs: string, known: string[]): string {
  if (known.includes(theirs)) return mine;
  if (mine && theirs.startsWith(mine)) return theirs;
  const had = [mine, ...known].map((text) => BREAK + text);
  const isNew = (paragraph: string) => !had.some((text) => text.includes(BREAK + paragraph));
  const paragraphs = theirs.split(BREAK);
  const added = paragraphs.slice(paragraphs.findIndex(isNew), paragraphs.findLastIndex(isNew) + 1);
  return [added.join(BREAK), mine].filter(Boolean).join(BREAK);
}

/** `text` in front of the draft, unless it is there already. */
export function inFront(text: string, draft: string): string {
  return (draft + BREAK).startsWith(text + BREAK) ? draft : [text, draft].filter(Boolean).join(BREAK);
}

/** Marks a search's words in the rendered text of an item, as highlights that leave its elements alone. */
import { anyOf, bestPlace } from "../ui/words";

const HIGHLIGHT = "found";
/** The most words that are marked on each side of the best match. */
const MOST_MARKS = 200;

/** Marks these words in an item. Gives the place of the best match, if they are there to be seen. */
export function markWords(item: Element, words: string[]): Range | undefined {
  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.parentElement?.closest("button")) continue; // a label, or a summary that may be cut short
    nodes.push({ node, start: text.length });
    text += node.textContent;
  }
  function range(from: number, to: number): Range {
    const found = new Range();
    const [first, last] = [from, to - 1].map((at) => nodes.findLast(({ start }) => start <= at));
    if (first) found.setStart(first.node, from - first.start);
    if (last) found.setEnd(last.node, to - last.start);
    return found;
  }

  const best = words.length ? bestPlace(text, words) : -1;
  if (best < 0) return undefined;
  const matches = [...text.matchAll(anyOf(words))];
  const next = Math.max(
    0,
    matches.findIndex(({ index }) => index >= best),
  );
  const near = matches.slice(Math.max(0, next - MOST_MARKS), next + MOST_MARKS);
  // A browser without highlights still opens at the word.
  CSS.highlights?.set(
    HIGHLIGHT,
    new Highlight(...near.map(({ index, 0: word }) => range(index, index + word.length))),
  );
  return range(best, best + 1);
}

export const clearMarks = () => CSS.highlights?.delete(HIGHLIGHT);

import { lexer, type Token } from "marked";

/** A block, a gap and the start of a block: further text can still join them, as `2` does by becoming `2.`. */
const OPEN_BLOCKS = 4;
const CHARS_A_LINE = 90;

export interface Parsed {
  text: string;
  blocks: Token[];
  /** Changes with the links that the text defines, which any block may use. */
  links: string;
}

/** A text's blocks of Markdown. If it has only grown since `before`, just its end is parsed again. */
export function parsed(text: string, before?: Parsed): Parsed {
  if (text === before?.text) return before;
  const settled =
    before?.links === "{}" && text.startsWith(before.text) ? before.blocks.slice(0, -OPEN_BLOCKS) : [];
  const start = settled.map(({ raw }) => raw).join("");
  // The parser rewrites line ends, and carries the state of some tags from one block to the next.
  if (start && text.startsWith(start) && !/<(a|pre|code|kbd|script)[\s>]/i.test(start)) {
    const rest = lexer(text.slice(start.length));
    if (!Object.keys(rest.links).length) return { text, blocks: [...settled, ...rest], links: "{}" };
  }
  const blocks = lexer(text);
  return { text, blocks, links: JSON.stringify(blocks.links) };
}

/** About how many lines a text takes in a chat. */
export const linesOf = (text: string) =>
  text.split("\n").reduce((sum, line) => sum + Math.max(0.5, Math.ceil(line.length / CHARS_A_LINE)), 0);

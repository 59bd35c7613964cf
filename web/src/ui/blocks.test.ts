import { lexer } from "marked";
import { expect, test } from "vitest";
import { type Parsed, parsed } from "./blocks";

const LINES = [
  "",
  "",
  "",
  "Some **text** and [a link][x]",
  "# Title",
  "===",
  "---",
  "- item",
  "  - inner",
  "1. one",
  "2. two",
  "  more",
  "    code",
  "\ttab",
  "```js",
  "```",
  "> quote",
  "| a | b |",
  "|---|---|",
  "<div>",
  "</div>",
  "end\r",
];
const RARE = ["[x]: https://example.org", "<pre>", "see <a href=x> www.example.org", "<!-- open", "-->"];

test("a reply that streams has the blocks that it would have if it came whole", () => {
  let seed = 1;
  const below = (count: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  for (let round = 0; round < 150; round++) {
    const lines = Array.from({ length: 30 }, () =>
      below(40) ? LINES[below(LINES.length)] : RARE[below(RARE.length)],
    );
    const text = lines.join("\n");
    let now: Parsed | undefined;
    for (let end = 1; end <= text.length; end += 1 + below(9)) {
      now = parsed(text.slice(0, end), now);
      expect(JSON.stringify(now.blocks), now.text).toBe(JSON.stringify(lexer(now.text)));
    }
  }
});

test("blocks far from the end are not parsed again", () => {
  const before = parsed("One.\n\nTwo.\n\nThree.\n\nFour");
  expect(parsed(`${before.text} and more.`, before).blocks[0]).toBe(before.blocks[0]);
  expect(parsed("Other.", before).blocks.map(({ raw }) => raw)).toEqual(["Other."]);
});

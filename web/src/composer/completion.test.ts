import { expect, test } from "vitest";
import { ownText } from "../chat/ownText";
import { completed, matchingCommands } from "./completion";
import { type Trigger, triggerAt } from "./trigger";

/** The trigger in a text in which `|` marks the caret. */
const at = (marked: string) => triggerAt(marked.replace("|", ""), marked.indexOf("|"));

test.each(["say /co|", "/etc/hosts|", "/compact now|", "me@example|", '@"a b"|', "@a.ts |", "|@a"])(
  "%s offers nothing",
  (marked) => expect(at(marked)).toBeUndefined(),
);

test.each([
  ["/|", "", "compact", "/compact |"],
  [" /co|mp all", "co", "compact", " /compact |all"],
  ["see @|", "", "src/a.ts", "see @src/a.ts |"],
  ["see\n@한|글 too", "한", "한 글.md", 'see\n@"한 글.md" |too'],
  ['@"my n|ot" and', "my n", "my notes.md", '@"my notes.md" |and'],
  ['@"my n| and @"b c"', "my n", "my notes.md", '@"my notes.md" |and @"b c"'],
])("%s is completed", (marked, query, choice, result) => {
  const trigger = at(marked) as Trigger;
  const [text, caret] = completed(marked.replace("|", ""), trigger, choice);
  expect([trigger.query, `${text.slice(0, caret)}|${text.slice(caret)}`]).toEqual([query, result]);
});

test("a fully typed command comes first, then those that begin so", () => {
  const commands = ["code-review", "exit", "review-pr", "review"].map((name) => ({ name, description: "" }));
  const names = matchingCommands(commands, "review").map(({ name }) => name);
  expect(names).toEqual(["review", "review-pr", "code-review"]);
});

test("only an attachment's own line is hidden", () => {
  const attachments = [{ name: "a", path: "/kept/a", size: 1, media_type: "" }];
  const text = "Attached file: /x\nAttached file: /kept/a";
  expect(ownText({ text: `${text}\n\nAttached file: /kept/a`, attachments })).toBe(text);
});

/** A word at the caret that the composer can complete. */
export interface Trigger {
  sign: "/" | "@";
  /** What is typed between the sign and the caret. */
  query: string;
  start: number;
  end: number;
}

/** The longest query that the daemon takes. */
const QUERY_CHARS = 200;

/** The command or file that is being typed. A command begins the message, `@` a word, and `@"` a path with spaces. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const from = Math.max(0, caret - QUERY_CHARS);
  const [before, after] = [text.slice(from, caret), text.slice(caret)];
  const command = from ? null : /^\s*\/([^\s/]*)$/.exec(before);
  const [word, plain, quoted] = command ?? /(?<=^|[\s(])@(?:([^\s"]*)|"([^"\n]*))$/.exec(before) ?? [];
  if (word === undefined) return undefined;
  const rest = (quoted === undefined ? /^\S*/ : /^[^"\n@]*"/).exec(after)?.[0] ?? "";
  return {
    sign: command ? "/" : "@",
    query: plain ?? quoted ?? "",
    start: caret - word.trimStart().length,
    end: caret + rest.length,
  };
}

import { useEffect, useLayoutEffect, useRef } from "react";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's escape sequences begin with one
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]/g;

/** A program's output without its colours, and with only the last state of a line that it redraws. */
const readable = (text: string) =>
  text
    .replace(ESCAPES, "")
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");

/** A text with its invisible characters spelled out, for someone who is to agree to it. */
export const revealed = (text: string) =>
  text.replace(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** What a command printed. It follows the end unless the reader has scrolled up. */
export function Output({ text, label }: { text: string; label: string }) {
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useEffect(() => void box.current?.scrollIntoView({ block: "nearest" }), []);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  return (
    <pre
      ref={box}
      className="git-output"
      role="log"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {readable(text)}
    </pre>
  );
}

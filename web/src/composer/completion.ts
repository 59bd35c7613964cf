/** The rules of completing a command after `/` and a file after `@`. */
import type { Schema } from "../api/types";
import type { Trigger } from "./trigger";

type Command = Schema<"Command">;

/** The commands that fit what is typed: by the start of the name, then by any part of it. */
export function matchingCommands(commands: Command[], query: string): Command[] {
  const wanted = query.toLowerCase();
  const rank = ({ name }: Command) => (name === query ? 0 : name.toLowerCase().startsWith(wanted) ? 1 : 2);
  return commands.filter(({ name }) => name.toLowerCase().includes(wanted)).sort((a, b) => rank(a) - rank(b));
}

/** The text with the trigger's word replaced by a choice, and where the caret then belongs. */
export function completed(text: string, { sign, start, end }: Trigger, choice: string): [string, number] {
  const head = `${text.slice(0, start)}${sign}${sign === "@" && /\s/.test(choice) ? `"${choice}"` : choice} `;
  return [head + text.slice(end).replace(/^ /, ""), head.length];
}

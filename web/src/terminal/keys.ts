/** What a terminal's input is made of: the keys that a person presses, and what the terminal says by itself. */

/** Mouse and focus reports, and answers to a program's queries, as they go on after Escape. */
const REPORT = /^(\[[<?>]|\[[IO]$|\[[\d;]+(\$y|[Rnt])$|[\]P_].)/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are its subject
const SPECIAL_KEY = /\x1b\[[\d;]*[A-Z~]|\x1bO[A-Z]|[\x00-\x1f\x7f]/g;

const NAMES: Record<string, string> = {
  "\r": "↵",
  "\t": "⇥",
  "\x7f": "⌫",
  "\x1b": "‹Esc›",
  "\x1b[A": "↑",
  "\x1b[B": "↓",
  "\x1b[C": "→",
  "\x1b[D": "←",
  "\x1b[F": "‹End›",
  "\x1b[H": "‹Home›",
  "\x1b[Z": "⇤",
  "\x1b[3~": "‹Del›",
  "\x1b[5~": "‹PgUp›",
  "\x1b[6~": "‹PgDn›",
  "\x1b[200~": "", // the two ends of a paste
  "\x1b[201~": "",
};

export function isReport(input: string): boolean {
  return input.startsWith("\x1b") && REPORT.test(input.slice(1));
}

/** Keys as a person can read them: `ls\r` is "ls↵". */
export function readable(keys: string): string {
  return keys.replace(SPECIAL_KEY, (key) => {
    const name = NAMES[key.replace("O", "[")];
    if (name !== undefined) return name;
    return key.length > 1 ? `‹Esc›${key.slice(1)}` : `‹Ctrl+${String.fromCharCode(key.charCodeAt(0) + 64)}›`;
  });
}

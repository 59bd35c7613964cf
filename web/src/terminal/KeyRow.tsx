import { t } from "@lingui/core/macro";
import { KeyRow as Row } from "../ui/KeyRow";
import type { HostedTerminal } from "./terminal";

const keyTable = (): [label: string, name: string, bytes: string][] => [
  ["Esc", "Esc", "\x1b"],
  ["Tab", "Tab", "\t"],
  ["⇧Tab", "Shift+Tab", "\x1b[Z"],
  ["Ctrl+C", "Ctrl+C", "\x03"],
  ["←", t`Left`, "\x1b[D"],
  ["↓", t`Down`, "\x1b[B"],
  ["↑", t`Up`, "\x1b[A"],
  ["→", t`Right`, "\x1b[C"],
  ["PgUp", "Page Up", "\x1b[5~"],
  ["PgDn", "Page Down", "\x1b[6~"],
  ["⌫", "Backspace", "\x7f"],
];
const ARROWS = ["\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"];
const PAGES: Record<string, -1 | 1> = { "\x1b[5~": -1, "\x1b[6~": 1 };

export function KeyRow({ session, terminal }: { session: string; terminal: HostedTerminal }) {
  function press(bytes: string) {
    const page = PAGES[bytes];
    if (page && terminal.scroller.turnPage(page)) return;
    const application = ARROWS.includes(bytes) && terminal.xterm.modes.applicationCursorKeysMode;
    terminal.type(application ? bytes.replace("[", "O") : bytes);
  }

  function type(text: string, enter: boolean) {
    if (terminal.link.state !== "open") return false;
    const pasted =
      text.length > 1 && terminal.xterm.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text;
    terminal.type(enter ? `${pasted}\r` : pasted);
    return true;
  }

  const keys = keyTable().map(([label, name, bytes]) => ({ label, name, press: () => press(bytes) }));
  return <Row target="terminal" session={session} keys={keys} onType={type} />;
}

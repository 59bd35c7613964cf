import { KeyRow as Row } from "../ui/KeyRow";
import type { HostedTerminal } from "./terminal";

const KEYS: [label: string, name: string, bytes: string][] = [
  ["Esc", "Esc", "\x1b"],
  ["Tab", "Tab", "\t"],
  ["⇧Tab", "Shift+Tab", "\x1b[Z"],
  ["Ctrl+C", "Ctrl+C", "\x03"],
  ["←", "Left", "\x1b[D"],
  ["↓", "Down", "\x1b[B"],
  ["↑", "Up", "\x1b[A"],
  ["→", "Right", "\x1b[C"],
  ["⌫", "Backspace", "\x7f"],
];
const ARROWS = ["Left", "Down", "Up", "Right"];

export function KeyRow({ terminal }: { terminal: HostedTerminal }) {
  function press(name: string, bytes: string) {
    const application = ARROWS.includes(name) && terminal.xterm.modes.applicationCursorKeysMode;
    terminal.type(application ? bytes.replace("[", "O") : bytes);
  }

  function type(text: string, enter: boolean) {
    const pasted =
      text.length > 1 && terminal.xterm.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text;
    return terminal.type(enter ? `${pasted}\r` : pasted);
  }

  const keys = KEYS.map(([label, name, bytes]) => ({ label, name, press: () => press(name, bytes) }));
  return <Row target="Terminal" keys={keys} onType={type} />;
}

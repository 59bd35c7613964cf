import { CornerDownLeft } from "lucide-react";
import { type FormEvent, useState } from "react";
import { Button, IconButton } from "../ui/Button";
import { VERBATIM } from "../ui/Field";
import { isComposing } from "../ui/Keys";
import { toast } from "../ui/toast";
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

/** The keys that an on-screen keyboard lacks, and a field that sends only finished text. */
export function KeyRow({ terminal }: { terminal: HostedTerminal }) {
  const [text, setText] = useState("");

  function press(name: string, bytes: string) {
    const application = ARROWS.includes(name) && terminal.xterm.modes.applicationCursorKeysMode;
    terminal.type(application ? bytes.replace("[", "O") : bytes);
  }

  function type(ending: string) {
    const pasted =
      text.length > 1 && terminal.xterm.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text;
    if (terminal.type(pasted + ending)) setText("");
    else toast("The terminal is not connected. Try again in a moment.", "error");
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    type("\r");
  }

  return (
    <form className="key-row" onSubmit={submit}>
      <fieldset aria-label="Terminal keys">
        {KEYS.map(([label, name, bytes]) => (
          // Leaving the focus where it is keeps the keyboard up.
          <Button
            key={name}
            aria-label={name}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => press(name, bytes)}
          >
            {label}
          </Button>
        ))}
      </fieldset>
      <div className="row">
        <input
          className="input"
          aria-label="Text for the terminal"
          placeholder="Type here…"
          enterKeyHint="send"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && isComposing(event) && event.preventDefault()}
          {...VERBATIM}
        />
        <Button disabled={!text} title="Type it without Enter" onClick={() => type("")}>
          Type
        </Button>
        <IconButton icon={CornerDownLeft} variant="primary" type="submit" label="Enter" />
      </div>
    </form>
  );
}

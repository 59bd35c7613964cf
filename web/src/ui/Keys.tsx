import type { KeyboardEvent } from "react";

export const APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const NAMES: Record<string, string> = {
  $mod: APPLE ? "⌘" : "Ctrl",
  Control: "Ctrl",
  Alt: APPLE ? "⌥" : "Alt",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Backspace: "⌫",
  Backquote: "`",
};

export function keyNames(keys: string): string[] {
  const parts = keys.split(/[ +]/).filter((part) => part !== "[Shift]");
  return parts.map((part) => NAMES[part] ?? (part.length === 1 ? part.toUpperCase() : part));
}

export function Keys({ keys }: { keys: string }) {
  return (
    <span className="keys">
      {keyNames(keys).map((name) => (
        <kbd key={name}>{name}</kbd>
      ))}
    </span>
  );
}

/** Whether a key belongs to an input method. Safari ends the composition first, and says so only by code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === 229;
}

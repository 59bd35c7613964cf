import type { KeyboardEvent } from "react";

const APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const NAMES: Record<string, string> = {
  $mod: APPLE ? "⌘" : "Ctrl",
  Control: "Ctrl",
  Alt: APPLE ? "⌥" : "Alt",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Backquote: "`",
};

export function Keys({ keys }: { keys: string }) {
  const parts = keys.split(/[ +]/).filter((part) => part !== "[Shift]");
  return (
    <span className="keys">
      {parts.map((part) => (
        <kbd key={part}>{NAMES[part] ?? (part.length === 1 ? part.toUpperCase() : part)}</kbd>
      ))}
    </span>
  );
}

/** The key belongs to an input method. Safari ends the composition first, and says so only by code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === 229;
}

import { useEffect } from "react";
import { createKeybindingsHandler } from "tinykeys";
import { currentCommands } from "./commands";
import { openPalette } from "./Palette";

const TEXT_FIELD = "textarea, select, input:not([type=checkbox], [type=radio])";
const LAYER = "[role=dialog], [role=menu]";

/** Shortcuts that are no command. Those for lists work on any element marked `data-row`. */
export const otherShortcuts = [
  { title: "Command palette", keys: ["$mod+k", "[Shift]+/"], run: () => openPalette() },
  { title: "Next row", keys: ["j"], run: () => stepRow(1) },
  { title: "Previous row", keys: ["k"], run: () => stepRow(-1) },
  { title: "Select the row", keys: ["x"], run: () => inRow(":scope > [type=checkbox]")?.click() },
  { title: "Mark the row read", keys: ["e"], run: () => inRow("[data-dismiss]")?.click() },
];

const shortcuts = () => [...currentCommands().flatMap(([, commands]) => commands), ...otherShortcuts];

export function useShortcuts(): void {
  useEffect(() => {
    let bound = { keys: "", handler: (_: KeyboardEvent) => {} };
    function keyDown(event: KeyboardEvent) {
      const target = event.target as Element;
      if (event.defaultPrevented || event.isComposing || target.closest(LAYER)) return;
      if (
        target.matches(TEXT_FIELD) &&
        !(event.ctrlKey || event.metaKey || (event.altKey && event.key.startsWith("Arrow")))
      )
        return;
      // The handler remembers the first key of a sequence, so it is kept for as long as the keys are the same.
      const keys = shortcuts().flatMap((command) => command.keys ?? []);
      if (bound.keys !== keys.join()) bound = { keys: keys.join(), handler: bind(keys) };
      bound.handler(event);
    }
    addEventListener("keydown", keyDown);
    return () => removeEventListener("keydown", keyDown);
  }, []);
}

function bind(keys: string[]) {
  const run = (key: string) => (event: KeyboardEvent) => {
    event.preventDefault();
    shortcuts()
      .find((command) => command.keys?.includes(key))
      ?.run();
  };
  // Sequences come first, so that `g i` wins over `i`.
  const ordered = keys.toSorted((a, b) => Number(b.includes(" ")) - Number(a.includes(" ")));
  return createKeybindingsHandler(Object.fromEntries(ordered.map((key) => [key, run(key)])), {
    ignore: () => false,
  });
}

function inRow(selector: string) {
  return document.activeElement?.closest("[data-row]")?.querySelector<HTMLElement>(selector);
}

function stepRow(step: number): void {
  const rows = [...document.querySelectorAll("[data-row]")];
  const place = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, place + step)]?.querySelector("a")?.focus();
}

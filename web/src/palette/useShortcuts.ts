import { useEffect } from "react";
import { createKeybindingsHandler } from "tinykeys";
import { answerByKey } from "../approvals/answering";
import { inRow, stepRow } from "../ui/rows";
import { currentCommands } from "./commands";
import { otherKeys } from "./otherKeys";
import { openPalette } from "./Palette";
import { setSkimming } from "./skimming";

const TEXT_FIELD = "textarea, select, input:not([type=checkbox], [type=radio])";
const SKIMMING_KEYS = ["n", "[", "]"];
const LAYER = "[role=dialog], [role=menu]";

/** Shortcuts that are no command. Those for lists work on any element marked `data-row`. */
function otherShortcuts() {
  const keys = otherKeys();
  return [
    { ...keys.palette, run: () => openPalette() },
    { ...keys.next, run: () => stepRow(1) },
    { ...keys.previous, run: () => stepRow(-1) },
    { ...keys.select, run: () => inRow(":scope > [type=checkbox]")?.click() },
    { ...keys.read, run: dismissRow },
    { ...keys.allow, run: () => answerByKey("allow") },
    { ...keys.deny, run: () => answerByKey("deny") },
  ];
}

const shortcuts = () => [...currentCommands().flatMap(([, commands]) => commands), ...otherShortcuts()];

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
      if (event.repeat && event.shiftKey && (event.ctrlKey || event.metaKey)) return; // one press, one answer
      // The handler remembers the first key of a sequence, so it is kept for as long as the keys are the same.
      const keys = shortcuts().flatMap((command) => command.keys ?? []);
      if (bound.keys !== keys.join()) bound = { keys: keys.join(), handler: bind(keys) };
      bound.handler(event);
    }
    const stop = new AbortController();
    addEventListener("keydown", keyDown, { signal: stop.signal });
    addEventListener("pointerdown", () => setSkimming(false), { signal: stop.signal, capture: true });
    return () => stop.abort();
  }, []);
}

function bind(keys: string[]) {
  const run = (key: string) => (event: KeyboardEvent) => {
    event.preventDefault();
    setSkimming(SKIMMING_KEYS.includes(key));
    shortcuts()
      .find((command) => command.keys?.includes(key))
      ?.run?.();
  };
  // Sequences come first, so that `g i` wins over `i`.
  const ordered = keys.toSorted((a, b) => Number(b.includes(" ")) - Number(a.includes(" ")));
  return createKeybindingsHandler(Object.fromEntries(ordered.map((key) => [key, run(key)])), {
    ignore: () => false,
  });
}

function dismissRow(): void {
  const button = inRow("[data-dismiss]");
  if (!button) return;
  const last = [...document.querySelectorAll("[data-row]")].at(-1);
  stepRow(last?.contains(button) ? -1 : 1);
  button.click();
}

import { paste, windowOf } from "../paste";
import type { Layout } from "./layout";

export const draftIn = (box: HTMLElement & { value?: string }, layout: Layout) =>
  box.value?.trim() ?? layout.plain(box);
export const compact = (text: string) => text.replace(/[\s\u200b-\u200d\ufeff]/g, "");

/** The whole text at once, with no key press that a suggestion list or a dialog could take. */
export async function insert(input: HTMLElement, text: string, { needsFocus }: { needsFocus?: boolean }) {
  const window = windowOf(input);
  const focused = input.ownerDocument.activeElement as HTMLElement | null;
  if (needsFocus && focused !== input) {
    input.focus({ preventScroll: true });
    await new Promise((resolve) => setTimeout(resolve, 50)); // the editor learns of its caret by an event
  }
  if (!paste(input, text)) {
    if (input.localName === "textarea") (input as HTMLTextAreaElement).value = text;
    else input.textContent = text;
    input.dispatchEvent(
      new window.InputEvent("input", { bubbles: true, inputType: "insertFromPaste", data: text }),
    );
  }
  if (needsFocus && focused !== input) {
    input.blur();
    focused?.focus({ preventScroll: true });
  }
}

export function pressEnter(input: Element) {
  const { KeyboardEvent } = windowOf(input);
  const key = { key: "Enter", code: "Enter", keyCode: 13, bubbles: true, cancelable: true };
  for (const type of ["keydown", "keyup"]) input.dispatchEvent(new KeyboardEvent(type, key));
}

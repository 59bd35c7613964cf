import { paste } from "../../../cdp/paste.js";

export const draftIn = (box, layout) => box.value?.trim() ?? layout.plain(box);
export const compact = (text) => text.replace(/[\s\u200b-\u200d\ufeff]/g, "");

/** The whole text at once, with no key press that a suggestion list or a dialog could take. */
export async function insert(input, text, { needsFocus }) {
  const document = input.ownerDocument;
  const window = document.defaultView;
  const focused = document.activeElement;
  if (needsFocus && focused !== input) {
    input.focus({ preventScroll: true });
    await new Promise((resolve) => setTimeout(resolve, 50)); // the editor learns of its caret by an event
  }
  if (!paste(input, text)) {
    if (input.localName === "textarea") input.value = text;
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

export function pressEnter(input) {
  const { KeyboardEvent } = input.ownerDocument.defaultView;
  const key = { key: "Enter", code: "Enter", keyCode: 13, bubbles: true, cancelable: true };
  for (const type of ["keydown", "keyup"]) input.dispatchEvent(new KeyboardEvent(type, key));
}

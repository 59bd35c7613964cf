import { paste, soon } from "./paste.js";

/** Pastes where the focus is, and returns once the text is there. False if nothing takes a paste. */
export async function main(text) {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (!focused) return false;
  const before = caretOf(focused);
  if (!paste(focused, text)) return false;
  // Monaco first asks its extensions about a paste, and drops it if a key comes meanwhile.
  if (focused.closest(".monaco-editor")) await soon(() => caretOf(focused) !== before);
  return true;
}

/** Monaco's input holds the lines around the caret, and is moved along with it. */
function caretOf(input) {
  const { text, value, selectionStart, selectionEnd } = input.editContext ?? input;
  return JSON.stringify([text ?? value, selectionStart, selectionEnd, input.style.top]);
}

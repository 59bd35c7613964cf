import { paste, soon } from "./paste";

type Caret = { text?: string; value?: string; selectionStart?: number; selectionEnd?: number };
type Input = HTMLElement & Caret & { editContext?: Caret | null };

/** Pastes where the focus is, and returns once the text is there. False if nothing takes a paste. */
export async function main(text: string) {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (!focused) return false;
  const input = focused as Input;
  const before = caretOf(input);
  if (!paste(input, text)) return false;
  // Monaco first asks its extensions about a paste, and drops it if a key comes meanwhile.
  if (input.closest(".monaco-editor")) await soon(() => caretOf(input) !== before);
  return true;
}

/** Monaco's input holds the lines around the caret, and is moved along with it. */
function caretOf(input: Input) {
  const { text, value, selectionStart, selectionEnd } = input.editContext ?? input;
  return JSON.stringify([text ?? value, selectionStart, selectionEnd, input.style.top]);
}

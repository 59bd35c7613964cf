/** A hidden text field that holds the focus, so that input methods and the clipboard work as anywhere else. */
import { APPLE } from "../ui/Keys";
import type { Modifier, RemoteLink } from "./link";

// untranslated
const NO_KEYS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Dead", "Unidentified"];

export function modifiersOf(event: KeyboardEvent | MouseEvent): Modifier[] {
  const held: (Modifier | false)[] = [
    event.shiftKey && "shift",
    event.altKey && "alt",
    event.ctrlKey && (APPLE ? "control" : "command"),
    event.metaKey && (APPLE ? "command" : "meta"),
  ];
  return held.filter((name) => !!name);
}

export function listenToKeyboard(field: HTMLTextAreaElement, link: RemoteLink, signal: AbortSignal): void {
  /** Whether the last copy was made in the window, and so is on that machine's clipboard. */
  let copiedThere = false;

  function keyDown(event: KeyboardEvent) {
    const { key, code, keyCode } = event;
    event.stopPropagation();
    if (event.isComposing || keyCode === 229 || NO_KEYS.includes(key)) return;
    if (key === "Escape" && event.shiftKey) {
      event.preventDefault();
      return field.blur();
    }
    const modifiers = modifiersOf(event);
    const shortcut = modifiers.includes("command") && String.fromCharCode(keyCode);
    const symbol =
      key.length === 1 && (event.getModifierState("AltGraph") || (APPLE && event.altKey && !shortcut));
    const paste = shortcut === "V" || (key === "Insert" && event.shiftKey);
    if (symbol || (paste && !copiedThere)) return; // these arrive as input
    copiedThere ||= shortcut === "C" || shortcut === "X";
    event.preventDefault();
    link.send({ type: "key", key, code, key_code: keyCode, modifiers });
  }

  function beforeInput(event: InputEvent) {
    if (event.isComposing || /composition/i.test(event.inputType)) return;
    event.preventDefault();
    if (event.data) link.send({ type: "text", text: event.data });
  }

  function paste(event: ClipboardEvent) {
    event.preventDefault();
    event.stopPropagation();
    const text = event.clipboardData?.getData("text/plain");
    if (text) link.send({ type: "paste", text });
  }

  function blur() {
    // Not sooner: a change of the field would break off the syllable that an input method has begun.
    field.value = "";
    copiedThere = false;
  }

  const options = { signal };
  field.addEventListener("keydown", keyDown, options);
  field.addEventListener("beforeinput", beforeInput, options);
  field.addEventListener("paste", paste, options);
  field.addEventListener("blur", blur, options);
  field.addEventListener(
    "compositionupdate",
    ({ data }) => link.send({ type: "compose", text: data }),
    options,
  );
  field.addEventListener(
    "compositionend",
    ({ data }) => link.send({ type: data ? "text" : "compose", text: data }),
    options,
  );
}

import { textIn } from "./markdown";
import type { Key, MessageKind, Profile } from "./profile";

export type Layout = ReturnType<typeof createLayout>;
export interface Message {
  element: HTMLElement;
  kind: MessageKind;
  row: number | null;
}
type Root = HTMLElement | Document;

const KINDS: MessageKind[] = ["user", "error", "tool", "thinking", "assistant"];
const KEY_HINT = /(?:\s*(?:Ctrl|Alt|Shift|Cmd)\+|\s*[⌘⌥⇧⌃])*\s*[⏎↵⌫]$/;

export const isVisible = (element: Element) => element.checkVisibility({ visibilityProperty: true });
export const isEnabled = (element: Element) =>
  !element.matches(":disabled, .disabled, [aria-disabled='true']");

/** Finds the parts of a chat, each by its key in the profile. */
export function createLayout(profile: Profile) {
  const { ignore } = profile;
  const plain = (element?: Element) => (element ? textIn(element, { ignore, plain: true }) : "");

  function all(root: Root, key: Key) {
    const selector = profile[key];
    if (!selector) return [];
    const found = [...root.querySelectorAll<HTMLElement>(selector)];
    if ("matches" in root && root.matches(selector)) found.unshift(root);
    return ignore ? found.filter((element) => !element.closest(ignore)) : found;
  }
  const shown = (root: Root, key: Key) => all(root, key).filter(isVisible);

  return {
    all,
    shown,
    plain,
    panels: (document: Document) => outermost(shown(document, "panel")),

    /** A control that is there twice is not known. */
    only(panel: Root, key: Key) {
      const found = outermost(shown(panel, key));
      return found.length === 1 ? found[0] : undefined;
    },

    /** A part that is not in the panel, such as its tab, is taken from the nearest place around it. */
    near(panel: Root, key: Key) {
      for (let around: Root | null = panel; around && profile[key]; around = around.parentElement) {
        const found = shown(around, key);
        if (found.length) return found.length === 1 ? found[0] : undefined;
      }
    },

    messages(panel: Root): Message[] {
      const kinds = new Map(
        KINDS.toReversed().flatMap((kind) => all(panel, kind).map((each) => [each, kind] as const)),
      );
      const any = KINDS.map((kind) => profile[kind]).filter(Boolean);
      const found = [...panel.querySelectorAll<HTMLElement>(any.join())].filter((each) => kinds.has(each));
      const { row, row_attribute } = profile;
      const rowOf = (element: Element) =>
        row && row_attribute ? Number(element.closest(row)?.getAttribute(row_attribute) ?? -1) : null;
      return outermost(found)
        .map((element) => ({ element, kind: kinds.get(element) as MessageKind, row: rowOf(element) }))
        .sort((one, other) => (one.row ?? 0) - (other.row ?? 0));
    },

    textOf({ element, kind }: Message) {
      const given = kind === "user" && profile.user_attribute && element.getAttribute(profile.user_attribute);
      return given || textIn(element, { ignore, plain: kind !== "assistant" && kind !== "thinking" });
    },

    labelOf: (button: Element) =>
      (plain(button) || button.ariaLabel || "").replace(/\s+/g, " ").replace(KEY_HINT, ""),
  };
}

/** Of elements in document order, those that lie in no other. */
export function outermost(elements: HTMLElement[]) {
  const kept: HTMLElement[] = [];
  for (const element of elements) if (!kept.at(-1)?.contains(element)) kept.push(element);
  return kept;
}

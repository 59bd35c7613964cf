import { textIn } from "./markdown.js";

const KINDS = ["user", "error", "tool", "thinking", "assistant"];
const KEY_HINT = /(?:\s*(?:Ctrl|Alt|Shift|Cmd)\+|\s*[⌘⌥⇧⌃])*\s*[⏎↵⌫]$/;

export const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
export const isEnabled = (element) => !element.matches(":disabled, .disabled, [aria-disabled='true']");

/** Finds the parts of a chat, each by its key in the profile. */
export function createLayout(profile) {
  const { ignore } = profile;
  const plain = (element) => (element ? textIn(element, { ignore, plain: true }) : "");

  function all(root, key) {
    if (!profile[key]) return [];
    const found = [...root.querySelectorAll(profile[key])];
    if (root.matches?.(profile[key])) found.unshift(root);
    return ignore ? found.filter((element) => !element.closest(ignore)) : found;
  }
  const shown = (root, key) => all(root, key).filter(isVisible);

  return {
    all,
    shown,
    plain,
    panels: (document) => outermost(shown(document, "panel")),

    /** A control that is there twice is not known. */
    only(panel, key) {
      const found = outermost(shown(panel, key));
      return found.length === 1 ? found[0] : undefined;
    },

    /** A part that is not in the panel, such as its tab, is taken from the nearest place around it. */
    near(panel, key) {
      for (let around = panel; around && profile[key]; around = around.parentElement) {
        const found = shown(around, key);
        if (found.length) return found.length === 1 ? found[0] : undefined;
      }
    },

    messages(panel) {
      const kinds = new Map(
        KINDS.toReversed().flatMap((kind) => all(panel, kind).map((each) => [each, kind])),
      );
      const any = KINDS.map((kind) => profile[kind]).filter(Boolean);
      const found = outermost(
        [...panel.querySelectorAll(any.join())].filter((element) => kinds.has(element)),
      );
      const rowOf = (element) => element.closest(profile.row)?.getAttribute(profile.row_attribute);
      const isNumbered = profile.row && profile.row_attribute;
      return found
        .map((element) => ({
          element,
          kind: kinds.get(element),
          row: isNumbered ? Number(rowOf(element) ?? -1) : null,
        }))
        .sort((one, other) => one.row - other.row);
    },

    textOf({ element, kind }) {
      const given = kind === "user" && profile.user_attribute && element.getAttribute(profile.user_attribute);
      return given || textIn(element, { ignore, plain: kind !== "assistant" && kind !== "thinking" });
    },

    labelOf: (button) => (plain(button) || button.ariaLabel || "").replace(/\s+/g, " ").replace(KEY_HINT, ""),
  };
}

/** Of elements in document order, those that lie in no other. */
export function outermost(elements) {
  const kept = [];
  for (const element of elements) if (!kept.at(-1)?.contains(element)) kept.push(element);
  return kept;
}

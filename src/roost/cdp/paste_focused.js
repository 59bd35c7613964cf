import { paste } from "./paste.js";

export function main(text) {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return !!focused && paste(focused, text);
}

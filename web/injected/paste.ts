/** The window of an element, which may be in a frame. */
export const windowOf = (element: Element) => element.ownerDocument.defaultView ?? window;

/** Offers text as a paste, and says whether the element took it. Editors leave pasted code as it is. */
export function paste(element: Element, text: string) {
  const window = windowOf(element);
  const clipboardData = new window.DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new window.ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
  element.dispatchEvent(event);
  // An editor with an edit context has no default action to prevent, and xterm.js prevents none.
  return (
    event.defaultPrevented ||
    ("editContext" in element && !!element.editContext) ||
    element.matches(".xterm-helper-textarea")
  );
}

/** Whether the condition comes true within a few seconds. */
export async function soon(condition: () => unknown) {
  const deadline = Date.now() + 5000;
  while (!condition() && Date.now() < deadline) await new Promise((resolve) => setTimeout(resolve, 25));
  return !!condition();
}

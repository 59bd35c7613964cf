/** Offers text as a paste, and says whether the element took it. Editors leave pasted code as it is. */
export function paste(element, text) {
  const { ClipboardEvent, DataTransfer } = element.ownerDocument.defaultView;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
  element.dispatchEvent(event);
  // An editor with an edit context has no default action to prevent.
  return event.defaultPrevented || !!element.editContext;
}

/** In a webview's host page: calls back with the extension's own window, and again whenever it is replaced. */
export function followFrame(onWindow: (window: Window) => void) {
  let current: Element | undefined;
  function look() {
    const frame = document.querySelector<HTMLIFrameElement>("#active-frame");
    if (frame?.contentWindow && frame !== current) {
      current = frame;
      onWindow(frame.contentWindow);
    }
  }
  const observer = new MutationObserver(look);
  observer.observe(document, { childList: true, subtree: true, attributeFilter: ["id"] });
  look();
  return () => observer.disconnect();
}

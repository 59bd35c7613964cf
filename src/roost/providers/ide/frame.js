/** In a webview's host page: calls back with the extension's own window, and again whenever it is replaced. */
export function followFrame(onWindow) {
  let current;
  function look() {
    const frame = document.getElementById("active-frame");
    if (frame && frame !== current) {
      current = frame;
      onWindow(frame.contentWindow);
    }
  }
  const observer = new MutationObserver(look);
  observer.observe(document, { childList: true, subtree: true, attributeFilter: ["id"] });
  look();
  return () => observer.disconnect();
}

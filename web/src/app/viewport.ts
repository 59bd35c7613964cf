/** iOS lays its keyboard over the page and scrolls, so the app takes the height that is left. */
export function followKeyboard(): void {
  const viewport = window.visualViewport;
  viewport?.addEventListener("resize", () => {
    if (viewport.scale > 1) return; // pinched, not typing
    document.documentElement.style.setProperty("--viewport", `${viewport.height}px`);
    scrollTo(0, 0);
  });
}

const SHORT_PX = 480;

/** iOS lays its keyboard over the page and scrolls, so the app takes the height that is left. */
export function followKeyboard(): void {
  const viewport = window.visualViewport;
  viewport?.addEventListener("resize", () => {
    if (viewport.scale > 1) return; // pinched, not typing
    document.documentElement.style.setProperty("--viewport", `${viewport.height}px`);
    document.documentElement.toggleAttribute("data-short", viewport.height < SHORT_PX);
    scrollTo(0, 0);
  });
}

const SHORT_PX = 480;

/** Fits the app to the part of the page that stays in sight. iOS lays its keyboard over the page and pans it. */
export function followKeyboard(): void {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const root = document.documentElement;
  const follow = () => {
    if (viewport.scale > 1) return; // pinched, not typing
    root.style.setProperty("--viewport", `${viewport.height}px`);
    root.style.setProperty("--viewport-top", `${viewport.offsetTop}px`);
    root.toggleAttribute("data-short", viewport.height < SHORT_PX);
  };
  viewport.addEventListener("resize", follow);
  viewport.addEventListener("scroll", follow);
}

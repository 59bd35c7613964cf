/** The keyboard in lists, whose rows are marked `data-row`. A row has the focus through its first link. */

const ROW = "[data-row]";
const allRows = () => [...document.querySelectorAll(ROW)];

export function inRow(selector: string) {
  return document.activeElement?.closest(ROW)?.querySelector<HTMLElement>(selector);
}

export function stepRow(step: number): void {
  const rows = allRows();
  const place = rows.findIndex((row) => row.contains(document.activeElement));
  const row = rows[Math.max(0, place + step)];
  row?.querySelector("a")?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

/** Moves the focus to the row in its place, when an action takes away the control that had it. */
export function keepFocusInRows(): void {
  let acted: { row: Element; place: number; path: string } | undefined;
  const watcher = new MutationObserver(() => {
    if (acted?.path !== location.pathname) return watcher.disconnect();
    if (document.activeElement !== document.body) return;
    const rows = allRows();
    const row = acted.row.isConnected ? acted.row : (rows[acted.place] ?? rows.at(-1));
    row?.querySelector("a")?.focus({ preventScroll: true });
    if (!acted.row.isConnected) watcher.disconnect();
  });
  function note({ target }: Event) {
    const row = (target as Element).closest("button, input")?.closest(ROW);
    if (!row) return;
    acted = { row, place: allRows().indexOf(row), path: location.pathname };
    watcher.observe(document.body, { childList: true, subtree: true });
  }
  addEventListener("click", note, { capture: true });
  addEventListener("keydown", (event) => event.key === "Enter" && note(event), { capture: true });
  addEventListener(
    "pointerdown",
    ({ target }) => (target as Element).closest("[role=dialog], [role=menu]") || watcher.disconnect(),
    { capture: true },
  );
}

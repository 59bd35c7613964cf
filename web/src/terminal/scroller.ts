/**
 * Which part of a terminal shows. The screen may be taller than its place on the page, and then pans inside it;
 * past its edge lies the scrollback, or whatever a full-screen program does with the mouse wheel.
 */
import type { Terminal } from "@xterm/xterm";

export class Scroller {
  /** Where the prompt was last in sight. A reader who has panned away from there is left alone. */
  private promptTop = 0;
  /** What a swipe has moved beyond whole rows, in pixels. */
  private rest = 0;

  constructor(
    private readonly xterm: Terminal,
    private readonly host: HTMLElement,
  ) {
    xterm.onRender(() => {
      if (Math.abs(host.scrollTop - this.promptTop) < 2) this.showPrompt();
      else this.promptTop = this.findPrompt();
    });
  }

  showPrompt(): void {
    this.host.scrollTop = this.promptTop = this.findPrompt();
  }

  swipe(pixels: number, clientX = 0): void {
    const { xterm, host } = this;
    const room = pixels < 0 ? host.scrollTop : host.scrollHeight - host.clientHeight - host.scrollTop;
    const panned = Math.sign(pixels) * Math.min(Math.abs(pixels), room);
    host.scrollTop += panned;
    this.rest += pixels - panned;
    const rows = Math.trunc(this.rest / this.rowHeight());
    this.rest -= rows * this.rowHeight();
    if (!this.programScrolls()) {
      xterm.scrollLines(rows);
      return;
    }
    // Codex ignores the wheel over its heading and its prompt, where a thumb often starts.
    const clientY = host.getBoundingClientRect().top - host.scrollTop + (xterm.rows / 3) * this.rowHeight();
    // xterm.js knows in which form the program wants a turn of the wheel.
    const turn = { clientX, clientY, deltaY: Math.sign(rows), deltaMode: WheelEvent.DOM_DELTA_LINE };
    for (let row = 0; row < Math.abs(rows); row++)
      xterm.element?.dispatchEvent(new WheelEvent("wheel", turn));
  }

  /** Turn a page of the scrollback. Returns false where the page keys are for the program instead. */
  turnPage(direction: -1 | 1): boolean {
    const { baseY, viewportY } = this.xterm.buffer.active;
    // A pager that leaves its text on the screen, as git's does, is known only by the cursor keys it asks for.
    const isPager = viewportY === baseY && this.xterm.modes.applicationCursorKeysMode;
    if (this.programScrolls() || !baseY || isPager) return false;
    const shown = Math.min(this.host.clientHeight, this.xterm.rows * this.rowHeight());
    this.rest = direction; // so that rounding loses no row
    this.swipe(direction * (shown - this.rowHeight()));
    return true;
  }

  private programScrolls(): boolean {
    const { buffer, modes } = this.xterm;
    return buffer.active.type === "alternate" || !["none", "x10"].includes(modes.mouseTrackingMode);
  }

  /** The pan that shows the cursor, and as much as fits of what is written below it. */
  private findPrompt(): number {
    const { scrollHeight, clientHeight } = this.host;
    if (scrollHeight <= clientHeight) return 0;
    const buffer = this.xterm.buffer.active;
    const isBlank = (row: number) =>
      !buffer
        .getLine(buffer.baseY + row)
        ?.translateToString()
        .trim();
    let last = this.xterm.rows - 1;
    while (last > buffer.cursorY && isBlank(last)) last--;
    const height = this.rowHeight();
    return Math.max(0, Math.min((last + 1) * height - clientHeight, buffer.cursorY * height));
  }

  private rowHeight(): number {
    return (this.xterm.element?.offsetHeight ?? 0) / this.xterm.rows || 1;
  }
}

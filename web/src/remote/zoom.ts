export interface Point {
  clientX: number;
  clientY: number;
}

export const MOST_ZOOM = 6;

/** Magnifies the picture inside its scrolling frame. The window itself keeps its size. */
export class Zoom {
  private level = 1;

  constructor(
    private readonly frame: HTMLElement,
    private readonly canvas: HTMLElement,
    private readonly onChange: (level: number) => void,
  ) {}

  /** Zooms by a factor. What is at `around`, or else in the middle, stays where it is. */
  by(factor: number, around?: Point): void {
    const frame = this.frame.getBoundingClientRect();
    const x = around?.clientX ?? frame.left + frame.width / 2;
    const y = around?.clientY ?? frame.top + frame.height / 2;
    const before = this.canvas.getBoundingClientRect();
    this.level = Math.min(MOST_ZOOM, Math.max(1, this.level * factor));
    this.canvas.style.setProperty("--zoom", String(this.level));
    const after = this.canvas.getBoundingClientRect();
    const growth = after.width / before.width;
    this.pan(after.left + (x - before.left) * growth - x, after.top + (y - before.top) * growth - y);
    this.onChange(this.level);
  }

  /** Moves the picture, and gives what was left over at its edges. */
  pan(dx: number, dy: number): [dx: number, dy: number] {
    const { frame } = this;
    const { scrollLeft, scrollTop } = frame;
    frame.scrollBy(dx, dy);
    return [frame.scrollLeft === scrollLeft ? dx : 0, frame.scrollTop === scrollTop ? dy : 0];
  }
}

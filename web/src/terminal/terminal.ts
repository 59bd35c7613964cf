/** xterm.js joined to a session's terminal socket. It shows the PTY at its real size; looking never resizes it. */
import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import { isReport } from "./keys";
import { type LinkState, TerminalLink } from "./link";
import { Scroller } from "./scroller";
import { listenToSwipes } from "./swipe";
import { keepUnsent } from "./unsent";

const FONT_PX = 13;
const SMALLEST_FONT_PX = 9;
const FULL_RESET = "\x1bc";
/** Keys that follow unsent ones this closely are kept with them: a command with its middle missing must not run. */
const PAUSE_MS = 2_000;

const THEME = {
  background: "#0e0f11",
  foreground: "#e3e4e7",
  cursor: "#e3e4e7",
  selectionBackground: "#3a4a66",
  black: "#26282d",
  red: "#ff7b72",
  green: "#62cb8a",
  yellow: "#e8b557",
  blue: "#79a8ff",
  magenta: "#cf9cf5",
  cyan: "#5fcfd8",
  white: "#c9cbd1",
  brightBlack: "#868a94",
  brightRed: "#ffa198",
  brightGreen: "#8be0aa",
  brightYellow: "#f5d08a",
  brightBlue: "#a5c4ff",
  brightMagenta: "#e2c0ff",
  brightCyan: "#93e5ec",
  brightWhite: "#ffffff",
};

export interface TerminalStatus {
  link: LinkState;
  /** The PTY has the size that this window would like. */
  fits: boolean;
}

export class HostedTerminal {
  readonly xterm: Terminal;
  readonly link: TerminalLink;
  readonly scroller: Scroller;
  private readonly fit = new FitAddon();
  private readonly observer = new ResizeObserver(() => this.layOut());
  private readonly disposal = new AbortController();
  private status: TerminalStatus = { link: "connecting", fits: true };
  private wish = "";
  private keepsUntil = 0;

  constructor(
    private readonly session: string,
    element: HTMLElement,
    private readonly onStatus: (status: TerminalStatus) => void,
  ) {
    const fontFamily = getComputedStyle(element).getPropertyValue("--mono");
    this.xterm = new Terminal({
      allowProposedApi: true,
      fontFamily,
      fontSize: FONT_PX,
      scrollback: 10_000,
      theme: THEME,
    });
    this.xterm.loadAddon(this.fit);
    this.xterm.loadAddon(new Unicode11Addon());
    this.xterm.unicode.activeVersion = "11";
    this.xterm.open(element);
    this.scroller = new Scroller(this.xterm, element);
    this.link = new TerminalLink(session, {
      state: (link) => {
        this.wish = "";
        this.report({ link });
        if (link === "open") this.layOut();
      },
      output: (bytes) => this.xterm.write(bytes),
      // xterm.js parses later, so a reset and a resize wait their turn behind the bytes before them.
      reset: () => this.xterm.write(FULL_RESET),
      size: (cols, rows) =>
        this.xterm.write("", () => {
          this.xterm.resize(cols, rows);
          this.layOut();
        }),
      unsent: (keys, unsure) => this.keep(keys, unsure),
    });
    this.xterm.onData((input) => (isReport(input) ? this.link.type(input) : this.type(input)));
    this.xterm.onBinary((text) => this.link.tell(Uint8Array.from(text, (char) => char.charCodeAt(0))));
    this.xterm.attachCustomKeyEventHandler((event) => !(event.ctrlKey && event.code === "Backquote"));
    this.xterm.attachCustomWheelEventHandler(() => this.link.state === "open");
    listenToSwipes(element, (pixels, x) => this.scroller.swipe(pixels, x), this.disposal.signal);
    this.observer.observe(element, { box: "border-box" });
  }

  /** Send keys, or keep them for the user to decide on. */
  type(keys: string): void {
    if (Date.now() < this.keepsUntil || !this.link.type(keys)) this.keep(keys, false);
    this.xterm.scrollToBottom();
    this.scroller.showPrompt();
  }

  /** Lets keys go straight to the program again, once the user has sent or discarded what was kept. */
  stopKeeping(): void {
    this.keepsUntil = 0;
  }

  /** Give the PTY this window's size. */
  claim(): void {
    this.link.tell({ type: "claim" });
  }

  dispose(): void {
    this.link.close();
    this.disposal.abort();
    this.observer.disconnect();
    this.xterm.dispose();
  }

  private keep(keys: string, unsure: boolean): void {
    this.keepsUntil = Date.now() + PAUSE_MS;
    keepUnsent(this.session, keys, unsure);
  }

  /** Tell the daemon what would fit, and shrink the font until what there is does; past that, it scrolls. */
  private layOut(): void {
    const { cols, rows, options } = this.xterm;
    const roomAt = (fontSize: number) => {
      options.fontSize = fontSize;
      return this.fit.proposeDimensions();
    };
    const wish = roomAt(FONT_PX);
    if (!wish?.cols || !wish.rows) return;
    const wanted = `${wish.cols}x${wish.rows}`;
    if (wanted !== this.wish && this.link.tell({ type: "resize", ...wish })) this.wish = wanted;
    for (let size = FONT_PX; size >= SMALLEST_FONT_PX; size--) {
      const room = roomAt(size);
      if (!room || (room.cols >= cols && room.rows >= rows)) break;
    }
    this.scroller.showPrompt();
    this.report({ fits: wish.cols === cols && wish.rows === rows });
  }

  private report(change: Partial<TerminalStatus>): void {
    this.status = { ...this.status, ...change };
    this.onStatus(this.status);
  }
}

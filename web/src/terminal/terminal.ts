/** xterm.js joined to a session's terminal socket. It shows the PTY at its real size; looking never resizes it. */
import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import { openSocket } from "../api/client";
import { onEvent } from "../state/events";
import { toast } from "../ui/toast";

const FONT_PX = 13;
const SMALLEST_FONT_PX = 9;
const RETRY_MS = [250, 1_000, 2_000, 4_000];
const FULL_RESET = "\x1bc";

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
  link: "connecting" | "open" | "lost" | "exited";
  /** The PTY has the size that this window would like. */
  fits: boolean;
}

type Control =
  | { type: "size"; cols: number; rows: number }
  | { type: "reset" }
  | { type: "exit" }
  | { type: "error"; error: string };

export class HostedTerminal {
  readonly xterm: Terminal;
  private readonly fit = new FitAddon();
  private readonly observer = new ResizeObserver(() => this.layOut());
  private readonly stopHearing: () => void;
  private socket?: WebSocket;
  private status: TerminalStatus = { link: "connecting", fits: true };
  private wish = "";
  private failures = 0;
  private retryTimer?: number;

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
    this.xterm.onData((text) => this.type(text));
    this.xterm.onBinary((text) => this.send(Uint8Array.from(text, (char) => char.charCodeAt(0))));
    this.xterm.attachCustomKeyEventHandler((event) => !(event.ctrlKey && event.code === "Backquote"));
    this.observer.observe(element, { box: "border-box" });
    this.stopHearing = onEvent(
      ({ type }) => type === "caught_up" && this.status.link === "lost" && this.connect(),
    );
    this.connect();
  }

  /** Returns whether it was sent. */
  type(text: string): boolean {
    return this.send(new TextEncoder().encode(text));
  }

  /** Give the PTY this window's size. */
  claim(): void {
    this.send(JSON.stringify({ type: "claim" }));
  }

  dispose(): void {
    this.disconnect();
    this.stopHearing();
    this.observer.disconnect();
    this.xterm.dispose();
  }

  private connect(): void {
    this.disconnect();
    const socket = openSocket("sessions/{id}/terminal", { path: { id: this.session } });
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.wish = "";
      this.report({ link: "open" });
      this.layOut();
    };
    socket.onmessage = ({ data }) => {
      this.failures = 0;
      if (typeof data === "string") this.obey(JSON.parse(data));
      else this.xterm.write(new Uint8Array(data));
    };
    socket.onclose = () => {
      if (this.status.link === "exited") return;
      this.report({ link: "lost" });
      const delay = RETRY_MS[this.failures++];
      if (delay) this.retryTimer = setTimeout(() => this.connect(), delay);
    };
    this.socket = socket;
  }

  private disconnect(): void {
    clearTimeout(this.retryTimer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  /** xterm.js parses later, so a reset and a resize wait their turn behind the bytes before them. */
  private obey(control: Control): void {
    if (control.type === "reset") this.xterm.write(FULL_RESET);
    if (control.type === "error") toast(control.error, "error");
    if (control.type === "exit") this.report({ link: "exited" });
    if (control.type === "size") {
      this.xterm.write("", () => {
        this.xterm.resize(control.cols, control.rows);
        this.layOut();
      });
    }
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
    const message = JSON.stringify({ type: "resize", ...wish });
    if (message !== this.wish && this.send(message)) this.wish = message;
    for (let size = FONT_PX; size >= SMALLEST_FONT_PX; size--) {
      const room = roomAt(size);
      if (!room || (room.cols >= cols && room.rows >= rows)) break;
    }
    this.report({ fits: wish.cols === cols && wish.rows === rows });
  }

  private send(data: string | Uint8Array<ArrayBuffer>): boolean {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(data);
    return true;
  }

  private report(change: Partial<TerminalStatus>): void {
    this.status = { ...this.status, ...change };
    this.onStatus(this.status);
  }
}

/**
 * A session's terminal socket, which reconnects by itself and accounts for every key.
 *
 * A dead connection looks open for a long time, and may deliver what it holds when it revives. So keys carry a
 * deadline, past which the daemon refuses them, and those that get no receipt are handed back, never sent again.
 */
import { openSocket } from "../api/client";
import { saidError } from "../i18n/said";
import { onEvent } from "../state/events";
import { toast } from "../ui/toast";
import { isReport } from "./keys";

const RETRY_MS = [250, 500, 1_000, 2_000, 4_000];
const CONNECT_MS = 10_000;
const KEYS_LIFE_MS = 3_000;
const RECEIPT_MS = 1_000;
/** The speed of a slow connection, by which a long paste gets more time. */
const SLOW_CHARS_PER_MS = 20;

export type LinkState = "connecting" | "open" | "lost" | "exited";

interface Listener {
  state(state: LinkState): void;
  output(bytes: Uint8Array): void;
  reset(): void;
  size(cols: number, rows: number): void;
  /** Keys that got no receipt. If `unsure`, they may have been typed all the same. */
  unsent(keys: string, unsure: boolean): void;
}

type Control =
  | { type: "size"; cols: number; rows: number }
  | { type: "clock" | "receipt"; clock: number }
  | { type: "reset" | "late" | "exit" }
  | { type: "error"; error: string };

export class TerminalLink {
  state: LinkState = "connecting";
  private readonly stopHearing: () => void;
  private socket?: WebSocket;
  private unconfirmed: string[] = [];
  /** The daemon's clock is at least this many milliseconds ahead of this device's. */
  private ahead = 0;
  private lastDeadline = 0;
  private failures = 0;
  private closing = false;
  /** The timer for the next try, or for when silence counts as a lost connection. */
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly session: string,
    private readonly listener: Listener,
  ) {
    this.stopHearing = onEvent(({ type }) => type === "caught_up" && this.state === "lost" && this.connect());
    addEventListener("pagehide", this.lose);
    this.connect();
  }

  /** Sends keys, and says whether they are on their way. */
  type(text: string): boolean {
    const deadline = Date.now() + KEYS_LIFE_MS + text.length / SLOW_CHARS_PER_MS;
    if (!this.tell({ type: "keys", text, until: (deadline + this.ahead) / 1000 })) return false;
    this.lastDeadline = Math.max(this.lastDeadline, deadline);
    // Typing on into a dead connection must not put off noticing it.
    if (this.unconfirmed.push(text) === 1 || text.length > SLOW_CHARS_PER_MS) this.awaitReceipts();
    return true;
  }

  /** Send a control message, or bytes that need no receipt. Returns whether it is on its way. */
  tell(message: { type: string; [field: string]: unknown } | Uint8Array<ArrayBuffer>): boolean {
    if (this.state !== "open" || this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
    return true;
  }

  /** Closes the socket, once the last keys are accounted for. */
  close(): void {
    this.closing = true;
    this.stopHearing();
    if (this.unconfirmed.length) return;
    removeEventListener("pagehide", this.lose);
    this.disconnect();
  }

  private connect(): void {
    this.disconnect();
    const socket = openSocket("sessions/{id}/terminal", {
      path: { id: this.session },
      query: { clock: true },
    });
    socket.binaryType = "arraybuffer";
    socket.onclose = this.lose;
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.obey(JSON.parse(data));
      else if (!this.closing) this.listener.output(new Uint8Array(data));
      if (this.state === "open") this.awaitReceipts();
    };
    this.socket = socket;
    this.watch(CONNECT_MS);
  }

  private obey(control: Control): void {
    switch (control.type) {
      case "clock":
        this.ahead = control.clock * 1000 - Date.now();
        this.enter("open");
        break;
      case "receipt":
        this.ahead = Math.max(this.ahead, control.clock * 1000 - Date.now());
        this.unconfirmed.shift();
        if (this.closing) this.close();
        break;
      case "late":
        this.handBack(false);
        this.lose();
        break;
      case "exit":
        this.unconfirmed = []; // the key that ends a program may outrun its receipt
        this.disconnect();
        this.enter("exited");
        if (this.closing) this.close();
        break;
      case "error":
        toast(saidError(control), "error");
        break;
      case "reset":
        this.failures = 0;
        if (!this.closing) this.listener.reset();
        break;
      case "size":
        if (!this.closing) this.listener.size(control.cols, control.rows);
    }
  }

  /**
   * Starts the wait for receipts anew. One may stand behind much output, so time counts from the last sign of
   * life.
   */
  private awaitReceipts(): void {
    if (this.unconfirmed.length)
      this.watch(Math.max(this.lastDeadline - Date.now(), KEYS_LIFE_MS) + RECEIPT_MS);
    else clearTimeout(this.timer);
  }

  private watch(within: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.lose, within);
  }

  private readonly lose = (): void => {
    if (this.state === "exited") return;
    this.disconnect();
    this.handBack(true);
    this.enter("lost");
    const delay = RETRY_MS[this.failures++];
    if (this.closing) this.close();
    else if (delay) this.timer = setTimeout(() => this.connect(), delay);
  };

  private handBack(unsure: boolean): void {
    const keys = this.unconfirmed.splice(0).filter((input) => !isReport(input));
    if (keys.length) this.listener.unsent(keys.join(""), unsure);
  }

  private disconnect(): void {
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private enter(state: LinkState): void {
    this.state = state;
    if (!this.closing) this.listener.state(state);
  }
}

/** A canvas joined to a session's remote view. It asks for a picture only when it has drawn one. */
import { t } from "@lingui/core/macro";
import { openSocket } from "../api/client";
import { saidError } from "../i18n/said";
import { formatNumber } from "../ui/format";
import { toast } from "../ui/toast";

export type Modifier = "alt" | "control" | "meta" | "shift" | "command";
export type Button = "none" | "left" | "middle" | "right";
/** A place in the picture, as fractions of its width and height. */
export interface Place {
  x: number;
  y: number;
}

export type Input = { modifiers?: Modifier[] } & (
  | ({ type: "pointer"; action: "down" | "up" | "move"; button?: Button; clicks?: number } & Place)
  | ({ type: "wheel"; dx: number; dy: number } & Place)
  | { type: "key"; key: string; code: string; key_code: number }
  | { type: "text" | "compose" | "paste"; text: string }
);

export type LinkStatus = "connecting" | "showing" | "lost";

const RETRY_MS = [250, 1_000, 2_000, 4_000, 8_000];
const PICTURES_AHEAD = 2;
const WIDTH_STEP = 400;
const WIDEST = 4_000;
const LONGEST_TEXT = 256 * 1024;

export class RemoteLink {
  private readonly observer = new ResizeObserver(() => this.tellWidth());
  private socket?: WebSocket;
  private drawing = Promise.resolve();
  private width = 0;
  private failures = 0;
  private retryTimer?: number;

  constructor(
    readonly session: string,
    private readonly canvas: HTMLCanvasElement,
    private readonly onStatus: (status: LinkStatus) => void,
  ) {
    this.observer.observe(canvas);
    document.addEventListener("visibilitychange", this.connect);
    this.connect();
  }

  /** Sends input to the window, and says whether it went. */
  send(input: Input): boolean {
    if (!("text" in input && input.text.length > LONGEST_TEXT)) return this.post(input);
    toast(t`That is over ${{ limit: formatNumber(LONGEST_TEXT) }} characters. Paste it in parts.`, "error");
    return false;
  }

  placeOf({ clientX, clientY }: { clientX: number; clientY: number }): Place {
    const box = this.canvas.getBoundingClientRect();
    const within = (fraction: number) => Math.min(1, Math.max(0, fraction || 0));
    return { x: within((clientX - box.left) / box.width), y: within((clientY - box.top) / box.height) };
  }

  dispose(): void {
    this.disconnect();
    this.observer.disconnect();
    document.removeEventListener("visibilitychange", this.connect);
  }

  private readonly connect = (): void => {
    this.disconnect();
    if (document.hidden) return;
    const socket = openSocket("sessions/{id}/view", { path: { id: this.session } });
    socket.onopen = () => {
      this.width = 0;
      this.tellWidth();
      for (let count = 0; count < PICTURES_AHEAD; count++) this.post({ type: "next" });
    };
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") this.drawing = this.drawing.then(() => this.draw(socket, data));
      else if (JSON.parse(data).error) toast(saidError(JSON.parse(data)), "error");
    };
    socket.onclose = () => {
      this.onStatus("lost");
      this.retryTimer = setTimeout(this.connect, RETRY_MS[this.failures++] ?? RETRY_MS.at(-1));
    };
    this.socket = socket;
  };

  private disconnect(): void {
    clearTimeout(this.retryTimer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private async draw(socket: WebSocket, jpeg: Blob): Promise<void> {
    const picture = await createImageBitmap(jpeg).catch(() => undefined);
    if (socket.readyState !== WebSocket.OPEN) return picture?.close();
    this.post({ type: "next" });
    if (!picture) return;
    const { canvas } = this;
    [canvas.width, canvas.height] = [picture.width, picture.height];
    canvas.style.setProperty("--ratio", String(picture.width / picture.height));
    canvas.getContext("2d")?.drawImage(picture, 0, 0);
    picture.close();
    this.failures = 0;
    this.onStatus("showing");
  }

  /** Tells the daemon the wanted width. It goes in steps, since each new one costs a whole picture. */
  private tellWidth(): void {
    const steps = Math.ceil((this.canvas.clientWidth * Math.min(devicePixelRatio, 2)) / WIDTH_STEP);
    const width = Math.min(Math.max(steps, 2) * WIDTH_STEP, WIDEST);
    if (width !== this.width && this.post({ type: "size", width })) this.width = width;
  }

  private post(message: object): boolean {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify(message));
    return true;
  }
}

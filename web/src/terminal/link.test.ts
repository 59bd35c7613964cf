import { beforeEach, expect, test, vi } from "vitest";
import { TerminalLink } from "./link";

class Socket {
  readyState = WebSocket.OPEN;
  sent: { text: string; until: number }[] = [];
  onmessage?: (event: { data: string }) => void;
  onclose?: () => void;
  close = vi.fn();
  send = (frame: string) => this.sent.push(JSON.parse(frame));
  say = (control: object) => this.onmessage?.({ data: JSON.stringify(control) });
}

let sockets: Socket[];
vi.mock("../api/client", () => ({ openSocket: () => sockets[sockets.push(new Socket()) - 1] }));
vi.mock("../ui/toast", () => ({ toast: vi.fn() }));
vi.stubGlobal("addEventListener", vi.fn());
vi.stubGlobal("removeEventListener", vi.fn());

beforeEach(() => {
  vi.useFakeTimers();
  vi.clearAllTimers();
  sockets = [];
});

function open() {
  const unsent = vi.fn();
  const link = new TerminalLink("s", { unsent, state() {}, output() {}, reset() {}, size() {} });
  const socket = sockets[0] as Socket;
  socket.say({ type: "clock", clock: 100 });
  return { link, socket, unsent };
}

test("keys expire on the daemon's clock, however late a receipt tells the time", () => {
  const { link, socket } = open();
  link.type("a");
  vi.advanceTimersByTime(2_000);
  socket.say({ type: "receipt", clock: 100 });
  link.type("b");
  expect(socket.sent.map(({ until }) => Math.round(until))).toEqual([103, 105]);
});

test("only keys without a receipt are handed back, and they are not sent again", () => {
  const { link, socket, unsent } = open();
  for (const input of ["a", "b", "\x1b[<64;1;1M", "c"]) link.type(input);
  socket.say({ type: "receipt", clock: 100 });
  socket.onclose?.();
  expect(unsent.mock.calls).toEqual([["bc", true]]);
  expect(link.type("d")).toBe(false);
  vi.advanceTimersByTime(250);
  sockets[1]?.say({ type: "clock", clock: 101 });
  expect([link.state, sockets[1]?.sent]).toEqual(["open", []]);
});

test("a silent connection is noticed while the user types on", () => {
  const { link, unsent } = open();
  for (const key of "abcde") {
    link.type(key);
    vi.advanceTimersByTime(820);
  }
  expect(unsent.mock.calls).toEqual([["abcde", true]]);
});

test("keys refused as late are known not to have arrived", () => {
  const { link, socket, unsent } = open();
  link.type("a");
  socket.say({ type: "late" });
  expect(unsent.mock.calls).toEqual([["a", false]]);
});

test("leaving the view waits for the last receipt", () => {
  const { link, socket, unsent } = open();
  link.type("a");
  link.close();
  expect(socket.close).not.toHaveBeenCalled();
  socket.say({ type: "receipt", clock: 100 });
  vi.runAllTimers();
  expect(socket.close).toHaveBeenCalled();
  expect([unsent.mock.calls, sockets.length]).toEqual([[], 1]);
});

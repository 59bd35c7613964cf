/** Follows the daemon's event log: resumes from a cursor, backs off within a budget, notices a hung socket. */
import { create } from "zustand";
import { api, openSocket } from "../api/client";
import type { Event } from "../api/types";
import { onEvent, receive } from "../state/events";
import { useStore } from "../state/store";
import { clearTails } from "../state/tails";

export const GRACE_MS = 5_000;
/** How long a request that is repeated until it is answered may take. */
export const ANSWER_MS = 30_000;
const CHORE_MS = 3_000;
const SILENCE_MS = 10_000;
const RESUMED_SILENCE_MS = 3_000;
const HEARTBEAT_MS = 20_000;
const TAKING_MS = 8;
/**
 * The pauses between tries, about a minute in all. The first are short, so a brief drop ends within the grace
 * period.
 */
const RETRY_MS = [250, 500, 750, 1_000, 1_000, 1_000, 2_000, 4_000, 8_000, 10_000, 15_000, 15_000];

/**
 * The connection's state. `connected`: the socket is open. `troubled`: behind past the grace period. `spent`:
 * no longer retrying.
 */
export const useSync = create(() => ({ connected: false, troubled: false, spent: false }));

export const isConnected = () => useSync.getState().connected;

let socket: WebSocket | undefined;
let log: string | undefined;
let seq = 0;
let failures = 0;
let viewing: string[] = [];
const streamed: string[] = [];
let retryTimer: number | undefined;
let silenceTimer: number | undefined;
let graceTimer: number | undefined;
const behind = new Set<unknown>();
const arrived: string[] = [];
const nextTask = new MessageChannel(); // a timer would be slowed in a hidden tab

export function startSync(): void {
  nextTask.port1.onmessage = () => takeArrived();
  connect();
  setInterval(() => document.hidden || ping(SILENCE_MS), HEARTBEAT_MS);
  addEventListener("online", wake);
  addEventListener("offline", reconnect); // the socket may stay open, and carry nothing
  document.addEventListener("visibilitychange", () => document.hidden || wake());
}

export function reconnect(): void {
  failures = 0;
  useSync.setState({ spent: false });
  connect();
}

/** Do a chore on catching up, and now and then while connected: a request may have failed, or a tab closed. */
export function whileConnected(chore: () => void): void {
  onEvent(({ type }) => type === "caught_up" && chore());
  setInterval(() => isConnected() && useStore.getState().ready && chore(), CHORE_MS);
}

/** Say whether one part of the page lacks something that the daemon has. */
export function setBehind(part: unknown, isBehind: boolean): void {
  if (isBehind) behind.add(part);
  else behind.delete(part);
  if (behind.size) graceTimer ??= setTimeout(() => useSync.setState({ troubled: true }), GRACE_MS);
  else endGrace();
}

/** Tells the daemon which sessions are in view, so that it sends no notification about them. */
export function setViewing(sessions: string[]): void {
  viewing = sessions;
  tell("viewing", sessions);
}

/** Asks for the text that a session streams, which no page gets unasked. Gives the way to stop. */
export function followTails(session: string): () => void {
  streamed.push(session);
  tell("tails", streamed);
  return () => {
    streamed.splice(streamed.indexOf(session), 1);
    tell("tails", streamed);
  };
}

function tell(type: "viewing" | "tails", sessions: string[]): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, sessions }));
}

export function loadProviders(): void {
  api.get("providers").then(
    (providers) => useStore.setState({ providers }),
    () => {}, // the next connect asks again
  );
}

function connect(): void {
  disconnect();
  if (useStore.getState().signedOut) return;
  loadProviders(); // a refused socket does not say why, so this is also how a 401 is found
  socket = openSocket("events", { query: { cursor: log && `${log}:${seq}` } });
  socket.onopen = () => {
    useSync.setState({ connected: true });
    clearTails();
    useStore.setState({ progress: {}, storage: undefined });
    tell("viewing", viewing);
    tell("tails", streamed);
  };
  socket.onmessage = ({ data }) => {
    if (arrived.push(data) === 1) nextTask.port2.postMessage(null);
  };
  socket.onclose = retry;
  expectReply(SILENCE_MS);
}

/**
 * Takes the events that have arrived, for a short while. A browser may hand over hundreds in one task, and the page
 * would be drawn again for each.
 */
function takeArrived(patience = TAKING_MS): void {
  const until = performance.now() + patience;
  try {
    while (arrived.length) {
      take(JSON.parse(arrived.shift() as string));
      if (performance.now() > until) break;
    }
  } finally {
    if (arrived.length) nextTask.port2.postMessage(null);
  }
}

function take(event: Event): void {
  if (event.type === "snapshot") log = `${event.machine}:${event.epoch}`;
  if ("seq" in event) seq = event.seq;
  if (event.type === "caught_up") {
    failures = 0;
    clearTimeout(silenceTimer);
    setBehind("socket", false);
  } else if (behind.has("socket")) {
    expectReply(SILENCE_MS); // slow, but alive
  }
  receive(event);
}

function disconnect(): void {
  takeArrived(Infinity);
  clearTimeout(retryTimer);
  clearTimeout(silenceTimer);
  if (!socket) return;
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  socket = undefined;
  useSync.setState({ connected: false });
}

function retry(): void {
  disconnect();
  setBehind("socket", true);
  const delay = RETRY_MS[failures++];
  if (delay === undefined) useSync.setState({ spent: true });
  else retryTimer = setTimeout(connect, delay);
}

function expectReply(within: number): void {
  setBehind("socket", true);
  clearTimeout(silenceTimer);
  silenceTimer = setTimeout(retry, within);
}

function ping(within: number): void {
  if (socket?.readyState !== WebSocket.OPEN || behind.has("socket")) return;
  socket.send("ping");
  expectReply(within);
}

/** Gives a tab that slept a fresh grace period and fresh tries. */
function wake(): void {
  endGrace();
  if (behind.has("socket")) reconnect();
  else ping(RESUMED_SILENCE_MS);
}

function endGrace(): void {
  clearTimeout(graceTimer);
  graceTimer = undefined;
  useSync.setState({ troubled: false });
}

/** Hands messages to the daemon in order. One that it did not acknowledge keeps its id, so a retry cannot double it. */
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { ApiError, api, errorText } from "../api/client";
import type { Attachment } from "../api/types";
import { onEvent } from "../state/events";
import { toast } from "../ui/toast";
import { restoreAttachments } from "./attachments";
import { giveBack } from "./drafts";

const TIMEOUT_MS = 30_000;

export interface Outgoing {
  id: string;
  session: string;
  text: string;
  now: boolean;
  attachments: Attachment[];
  /** The daemon did not answer. */
  unanswered?: boolean;
}

export const useOutgoing = create<{ messages: Outgoing[] }>()(
  persist(() => ({ messages: [] as Outgoing[] }), {
    name: "roost.outgoing",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

const listeners = new Set<(session: string) => void>();
let flushing = false;

export function onSend(listener: (session: string) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function send(message: Omit<Outgoing, "id">): void {
  useOutgoing.setState(({ messages }) => ({ messages: [...messages, { ...message, id: newId() }] }));
  for (const listener of listeners) listener(message.session);
  flush();
}

export async function flush(): Promise<void> {
  if (flushing) return;
  flushing = true;
  const unreachable = new Set<string>();
  const next = () => useOutgoing.getState().messages.find(({ session }) => !unreachable.has(session));
  for (let message = next(); message; message = next()) {
    if (!(await handOver(message))) unreachable.add(message.session);
  }
  useOutgoing.setState(({ messages }) => ({
    messages: messages.map((left) => ({ ...left, unanswered: true })),
  }));
  flushing = false;
}

/** Resolves to whether the daemon answered. What it refuses goes back into the composer. */
async function handOver(message: Outgoing): Promise<boolean> {
  const { id, session, text, now, attachments } = message;
  try {
    await api.post("sessions/{id}/messages", {
      path: { id: session },
      body: { id, text, now, attachments },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    remove(id);
  } catch (error) {
    // A gateway's error says no more than silence does about whether the message arrived.
    if (error instanceof ApiError && [0, 502, 504].includes(error.status)) return false;
    toast(errorText(error), "error");
    takeBack(message);
  }
  return true;
}

export function takeBack({ id, session, text, attachments }: Outgoing): void {
  remove(id);
  giveBack(session, text);
  restoreAttachments(session, attachments);
}

function remove(id: string): void {
  useOutgoing.setState(({ messages }) => ({ messages: messages.filter((other) => other.id !== id) }));
}

/** `crypto.randomUUID` is missing on plain HTTP. */
function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

onEvent((event) => {
  if (event.type === "message") remove(event.message.id);
  if (event.type === "caught_up") flush();
});

/** The way of a message from this page to the daemon. */
import { t } from "@lingui/core/macro";
import { useEffect, useState } from "react";
import { useStore as useVanilla } from "zustand";
import { useShallow } from "zustand/shallow";
import { api } from "../api/client";
import { onEvent } from "../state/events";
import { useStore } from "../state/store";
import { ANSWER_MS, isConnected, reconnect, useSync, whileConnected } from "../sync/connection";
import { typed } from "../typed/store";
import { toast } from "../ui/toast";
import { restoreAttachments } from "./attachments";
import { giveBack } from "./drafts";
import { Outbox, type Outgoing, outgoingIn, type Written } from "./Outbox";

const LATE_MS = 2_000;

export const outbox = new Outbox(typed, {
  post: ({ id, session, text, now, attachments, at }) =>
    api.post("sessions/{id}/messages", {
      path: { id: session },
      body: { id, text, now, attachments, at },
      signal: AbortSignal.timeout(ANSWER_MS),
    }),
  withdraw: ({ id, session }) =>
    api.post("sessions/{id}/messages/{message}/withdraw", {
      path: { id: session, message: id },
      signal: AbortSignal.timeout(ANSWER_MS),
    }),
  giveBack({ session, text, attachments }) {
    giveBack(session, text);
    restoreAttachments(session, attachments);
  },
  tell: (news) =>
    toast(
      news === "arrived" ? t`That message had already arrived, so it was not taken back.` : news.message,
      "error",
    ),
});

const listeners = new Set<(session: string) => void>();

export function onSend(listener: (session: string) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function announceSend(session: string): void {
  for (const listener of listeners) listener(session);
}

export function send(message: Omit<Written, "id">): void {
  outbox.add({ ...message, id: newId() });
  announceSend(message.session);
  flush();
  noteLook(message.session);
}

/** Tells the daemon that the user has seen a session. If that is lost, the digest only says more. */
function noteLook(id: string): void {
  const tally = useStore.getState().sessions[id]?.tally;
  if (!tally?.at || !isConnected()) return;
  const seen = { [id]: { completed: tally.completed, failed: tally.failed } };
  api.post("digest/seen", { body: { seen } }).catch(() => {});
}

/** Posts what waits, unless the connection is known to be down: then it can still be taken back at once. */
export function flush(): void {
  if (isConnected()) outbox.flush();
  else reconnect();
}

/** The messages that `matter` and the daemon has not acknowledged, and whether it should have by now. */
export function useOutgoing(matters: (message: Outgoing) => boolean): {
  messages: Outgoing[];
  isLate: boolean;
} {
  const messages = useVanilla(
    typed.state,
    useShallow(({ values }) => outgoingIn(values).filter(matters)),
  );
  const connected = useSync((sync) => sync.connected);
  const first = messages[0]?.id;
  const [late, setLate] = useState<string>();
  useEffect(() => {
    if (!first) return;
    const timer = setTimeout(() => setLate(first), LATE_MS);
    return () => clearTimeout(timer);
  }, [first]);
  return { messages, isLate: !!first && (!connected || late === first) };
}

/** A random id. `crypto.randomUUID` is missing on plain HTTP. */
export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

whileConnected(() => outbox.flush());
onEvent((event) => event.type === "message" && outbox.acknowledge(event.message.id));

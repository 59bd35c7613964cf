import type { Event, Message } from "../api/types";
import { type State, useStore } from "./store";
import { noteTails } from "./tails";

const listeners = new Set<(event: Event) => void>();

/** Hear each event, after the store has taken it. Returns the way to stop. */
export function onEvent(listener: (event: Event) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function receive(event: Event): void {
  useStore.setState((state) => changes(state, event) ?? state);
  noteTails(event);
  for (const listener of listeners) listener(event);
}

function changes(state: State, event: Event): Partial<State> | undefined {
  switch (event.type) {
    case "snapshot":
      return {
        ready: true,
        machine: event.machine,
        machines: Object.fromEntries(event.machines.map((machine) => [machine.id, machine])),
        sessions: Object.fromEntries(event.sessions.map((session) => [session.id, session])),
        marks: Object.fromEntries(event.marks.map((marks) => [marks.session, marks])),
        queues: event.messages.reduce(withMessage, {}),
        workspace: event.workspace,
        storage: undefined,
      };
    case "session":
      // History stays out of the store, as it does out of the snapshot.
      return event.session.archived
        ? { sessions: without(state.sessions, event.session.id) }
        : { sessions: { ...state.sessions, [event.session.id]: event.session } };
    case "session_removed":
      return {
        sessions: without(state.sessions, event.session),
        queues: without(state.queues, event.session),
        marks: without(state.marks, event.session),
      };
    case "message":
      return { queues: withMessage(state.queues, event.message) };
    case "workspace":
      return { workspace: event.workspace };
    case "marks":
      return { marks: { ...state.marks, [event.marks.session]: event.marks } };
    case "machine":
      return { machines: { ...state.machines, [event.machine.id]: event.machine } };
    case "machine_removed":
      return { machines: without(state.machines, event.machine) };
    case "inbox":
      return { inbox: reusing(state.inbox, event.inbox) };
    case "progress":
      return {
        progress:
          event.done < event.total
            ? { ...state.progress, [event.job]: event }
            : without(state.progress, event.job),
      };
    case "storage":
      return { storage: event };
    case "caught_up":
      return { clockOffset: event.now - Date.now() / 1000 };
    default:
      return undefined;
  }
}

export function without<T>(record: Record<string, T>, key: string): Record<string, T> {
  const { [key]: _, ...rest } = record;
  return key in record ? rest : record;
}

/** The new list, with the old object for each entry that is the same, so that its row is not drawn again. */
function reusing<T>(before: T[], now: T[]): T[] {
  const known = new Map(before.map((entry) => [JSON.stringify(entry), entry]));
  return now.map((entry) => known.get(JSON.stringify(entry)) ?? entry);
}

function withMessage(queues: State["queues"], message: Message): State["queues"] {
  const queue = (queues[message.session] ?? []).filter(({ id }) => id !== message.id);
  if (message.status !== "delivered" && message.status !== "cancelled") queue.push(message);
  return { ...queues, [message.session]: queue.sort((a, b) => a.position - b.position) };
}

import type { Message, Session } from "../api/types";
import type { State } from "../state/store";

/** Whether a message waits for its time. Until then it holds nothing up, and nothing holds it up. */
export const isTimed = ({ clockOffset }: State, { due_at }: Session, { at, held, status }: Message) =>
  status === "queued" && !!at && at > Date.now() / 1000 + clockOffset && (held || at >= (due_at ?? Infinity));

const timedCount = (state: State, session: Session) =>
  state.queues[session.id]?.filter((message) => isTimed(state, session, message)).length ?? 0;

/** How many messages the agent has refused. They stay listed, and hold nothing up. */
export const failedCount = (state: State, session: Session) =>
  state.queues[session.id]?.filter(({ status }) => status === "failed").length ?? 0;

/** How many messages are due, and still to reach the agent. */
export const waitingCount = (state: State, session: Session) =>
  Math.max(0, session.queue_length - failedCount(state, session) - timedCount(state, session));

/** Whether the queue has the buttons that resume it. Otherwise a notice has them, or there are none. */
export const resumesInQueue = ({ paused, state, continuation }: Session) =>
  !!paused && state !== "ended" && !continuation;

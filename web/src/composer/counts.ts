import type { Session } from "../api/types";
import type { State } from "../state/store";

/** Messages that the agent refused. They stay listed, and hold nothing up. */
export const failedCount = (state: State, session: Session) =>
  state.queues[session.id]?.filter(({ status }) => status === "failed").length ?? 0;

/** Messages that are still to reach the agent. */
export const waitingCount = (state: State, session: Session) =>
  Math.max(0, session.queue_length - failedCount(state, session));

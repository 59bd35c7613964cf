import type { Dialect, Given, GivenPast, Task } from "./task";

interface State {
  epoch?: number;
  stateVersion?: number;
  apiConfiguration?: unknown;
  clineMessages?: Given[];
  turnState?: { phase: string; anchorTs?: number; seq?: number };
  taskHistory?: GivenPast[];
  currentTaskItem?: GivenPast;
  mode?: unknown;
  queuedPrompts?: unknown[];
}

interface Streamed extends Omit<Given, "type" | "ask" | "say"> {
  type: number;
  ask: number;
  say: number;
  epoch?: number;
}

interface Message {
  grpc_response?: { request_id?: string; message?: Streamed & { stateJson?: string } };
}

/** Streamed messages that came ahead of the state that they belong to. */
const early = new WeakMap<Task, Streamed[]>();

const CLINE_MODES = [
  { id: "plan", label: "Plan" },
  { id: "act", label: "Act" },
];
// Streamed messages give their kind as a number. The kinds that are not shown are left out.
const CLINE_ASKS: Record<number, string> = {
  0: "followup",
  1: "plan_mode_respond",
  2: "command",
  3: "command_output",
  4: "completion_result",
  5: "tool",
  6: "api_req_failed",
  7: "resume_task",
  8: "resume_completed_task",
  9: "mistake_limit_reached",
  10: "browser_action_launch",
  11: "use_mcp_server",
  12: "new_task",
  13: "condense",
  14: "report_bug",
  15: "summarize_task",
  16: "act_mode_respond",
  17: "use_subagents",
};
const CLINE_SAYS: Record<number, string> = {
  0: "task",
  1: "error",
  2: "api_req_started",
  4: "text",
  5: "reasoning",
  6: "completion_result",
  7: "user_feedback",
  10: "command",
  11: "command_output",
  12: "tool",
  14: "browser_action_launch",
  17: "mcp_server_request_started",
  18: "mcp_server_response",
  20: "use_mcp_server",
  21: "diff_error",
  23: "clineignore_error",
  24: "checkpoint_created",
  32: "command_permission_denied",
  35: "use_subagents",
  38: "plan_completion_result",
};
const SWITCH = "togglePlanActModeProto";
const NOTHING_ATTACHED = { images: [], files: [] };

function clineCall(service: string, method: string, message = {}) {
  const request_id = `roost-${method}-${Math.random().toString(36).slice(2)}`;
  const grpc_request = {
    service: `cline.${service}Service`,
    method,
    message,
    request_id,
    is_streaming: false,
  };
  return { type: "grpc_request", grpc_request };
}

export const clineDialect: Dialect<Message> = {
  hello: () => clineCall("State", "getLatestState"),
  start: ({ text }) => clineCall("Task", "newTask", { text, ...NOTHING_ATTACHED }),
  respond: ({ response, text }) =>
    clineCall("Task", "askResponse", { responseType: response, text, ...NOTHING_ATTACHED }),
  cancel: () => clineCall("Task", "cancelTask"),
  /** Its state has the new mode at once, but only the reply says that the task is ready in it. */
  mode({ mode }, task) {
    task.switching = { mode: task.facts.mode };
    return clineCall("State", SWITCH, { mode: mode === "plan" ? 0 : 1 });
  },
  open: ({ id }) =>
    id ? clineCall("Task", "showTaskWithId", { value: id }) : clineCall("Task", "clearTask"),
  erasesDraft: [],

  /** It listens to the panel's own subscriptions, so Roost leaves none behind. */
  hear(task, { grpc_response }) {
    const message = grpc_response?.message;
    if (task.switching && grpc_response?.request_id?.startsWith(`roost-${SWITCH}`))
      [task.facts.mode, task.switching] = [task.switching.mode, undefined];
    else if (typeof message?.stateJson === "string") hearClineState(task, JSON.parse(message.stateJson));
    else if (typeof message?.ts === "number" && "partial" in message) hearClineMessage(task, message);
    else return false;
    return true;
  },
};

/** Both streams are unordered. An epoch is one rendering of a task; within it, messages only merge. */
function hearClineState(task: Task, state: State) {
  const { facts } = task;
  const { epoch = 0, stateVersion = 0, clineMessages: messages, turnState: turn } = state;
  task.learnSecrets(state.apiConfiguration);
  if (!Array.isArray(messages) || epoch < task.epoch) return;
  const isNew = epoch > task.epoch || !stateVersion;
  if (turn && (isNew || (turn.seq ?? Infinity) > task.turn)) {
    [facts.phase, facts.anchor, task.turn] = [String(turn.phase), turn.anchorTs, turn.seq ?? -1];
  }
  if (!isNew && stateVersion <= task.version) return;
  const isSameTask = messages.length && messages[0]?.ts === task.messages[0]?.ts;
  if (isNew) task.replace(messages);
  else for (const message of messages) task.update(message, { add: true });
  [task.epoch, task.version] = [epoch, stateVersion];
  for (const message of early.get(task)?.splice(0) ?? []) hearClineMessage(task, message);
  task.remember(state.taskHistory ?? []);
  facts.id = state.currentTaskItem?.id ?? (isSameTask ? facts.id : undefined);
  (task.switching ?? facts).mode = typeof state.mode === "string" ? state.mode : undefined;
  Object.assign(facts, {
    heard: true,
    modes: CLINE_MODES,
    queued: state.queuedPrompts?.length ?? 0,
  });
}

function hearClineMessage(task: Task, message: Streamed) {
  const { ts, type, ask, say, text, partial, seq, epoch = 0 } = message;
  if (epoch > task.epoch || !task.facts.heard) {
    early.set(task, [...(early.get(task) ?? []).filter((other) => other.ts !== ts), message]);
  } else if (epoch === task.epoch) {
    const kinds = { type: type === 0 ? "ask" : "say", ask: CLINE_ASKS[ask], say: CLINE_SAYS[say] };
    task.update({ ts, text, partial, seq, ...kinds }, { add: true });
    // A turn begins before its prompt is echoed, but the state that says so is sent later.
    if (kinds.type === "say" && kinds.say === "user_feedback" && seq && seq > task.turn) {
      [task.facts.phase, task.facts.anchor, task.turn] = ["streaming", undefined, seq];
    }
  }
}

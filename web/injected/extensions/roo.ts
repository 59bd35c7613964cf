import type { Dialect, Given, GivenPast, Task } from "./task";

interface State {
  apiConfiguration?: unknown;
  taskHistory?: GivenPast[];
  mode?: string;
  customModes?: { slug: string; name?: string }[];
  autoApprovalEnabled?: boolean;
  clineMessages?: Given[];
  clineMessagesSeq?: number;
  currentTaskId?: string;
  currentTaskItem?: GivenPast;
  messageQueue?: unknown[];
}

type Message =
  | { type: "state"; state?: State }
  | { type: "messageUpdated"; clineMessage: Given }
  | { type: "interactionRequired" }
  | { type: "commandExecutionStatus"; text: string }
  | { type: "taskHistoryUpdated"; taskHistory: GivenPast[] }
  | { type: "taskHistoryItemUpdated"; taskHistoryItem: GivenPast };

/** The ask whose command was the last to exit. */
const exited = new WeakMap<Task, number>();

const ROO_MODES = ["Architect", "Code", "Ask", "Debug", "Orchestrator"].map(
  (label) => [label.toLowerCase(), label] as const,
);

// `queueMessage` is left out on purpose: Roo Code takes a queued message as a yes to its next approval.
export const rooDialect: Dialect<Message> = {
  hello: () => ({ type: "webviewDidLaunch" }),
  start: ({ text }) => ({ type: "newTask", text }),
  respond: ({ response, text }) => ({ type: "askResponse", askResponse: response, text: text || undefined }),
  /** Cancelling alone leaves a command running. One that is aborted exits with 0. */
  cancel(_, task) {
    const { running, cut_short } = task.facts;
    if (running && running !== exited.get(task)) cut_short[running] = "interrupted";
    return [{ type: "terminalOperation", terminalOperation: "abort" }, { type: "cancelTask" }];
  },
  mode: ({ mode }) => ({ type: "mode", text: mode }),
  open: ({ id }) => (id ? { type: "showTaskWithId", text: id } : { type: "clearTask" }),
  erasesDraft: ["start"],

  hear(task, message) {
    if (message.type === "state") hearRooState(task, message.state ?? {});
    else if (message.type === "messageUpdated") task.update(message.clineMessage, { add: false });
    else if (message.type === "interactionRequired") task.facts.confirmed = lastAsk(task);
    else if (message.type === "commandExecutionStatus") hearRooCommand(task, JSON.parse(message.text));
    else if (message.type === "taskHistoryUpdated") task.remember(message.taskHistory);
    else if (message.type === "taskHistoryItemUpdated") hearRooPast(task, message.taskHistoryItem);
    else return false;
    return true;
  },
};

const lastAsk = (task: Task) => task.messages.findLast(({ asks }) => asks)?.ts;

function hearRooCommand(task: Task, news: { executionId: string; status: string; exitCode?: number }) {
  const ask = Number(news.executionId);
  task.facts.running = ask;
  if (news.status === "exited") exited.set(task, ask);
  if (news.exitCode) task.facts.cut_short[ask] ??= "failed";
}

function hearRooPast(task: Task, item: GivenPast) {
  const others = task.past.filter(({ id }) => id !== item.id);
  task.remember([item]);
  task.past.push(...others);
}

/** A state may be only a part of the whole, and may overtake a newer one. */
function hearRooState(task: Task, state: State) {
  const { facts } = task;
  task.learnSecrets(state.apiConfiguration);
  if (state.taskHistory) task.remember(state.taskHistory);
  if (state.mode) facts.mode = String(state.mode);
  if ("autoApprovalEnabled" in state) facts.automatic = !!state.autoApprovalEnabled;
  if (state.customModes || !facts.modes) {
    const custom = (state.customModes ?? []).map(
      ({ slug, name }) => [String(slug), String(name ?? slug)] as const,
    );
    facts.modes = [...new Map([...ROO_MODES, ...custom])].map(([id, label]) => ({ id, label }));
  }
  if (!Array.isArray(state.clineMessages) || (state.clineMessagesSeq ?? Infinity) <= task.version) return;
  task.version = state.clineMessagesSeq ?? -1;
  task.replace(state.clineMessages);
  if (!facts.heard) facts.confirmed = lastAsk(task); // its `interactionRequired` may be long past
  facts.id = state.currentTaskId ?? state.currentTaskItem?.id;
  facts.queued = state.messageQueue?.length ?? 0;
  facts.heard = true;
}

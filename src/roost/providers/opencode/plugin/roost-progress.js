// How far a conversation has got: its context, its to-do list and its subagents. All three are worked out
// from its messages, because OpenCode's own list of to-dos follows neither a way back nor a fork.

const TODO_STATUSES = ["in_progress", "completed", "cancelled"];
const LISTED_TASKS = 50;

const todoOf = ({ content, status }) => ({
  text: String(content),
  status: TODO_STATUSES.includes(status) ? status : "pending",
});

export class Progress {
  /** `{info, todos}` for each message of the conversation itself, in order. */
  #messages = new Map();
  /** The last `task` call for each subagent's session. */
  #tasks = new Map();
  /** The messages, of subagents too, that are still being written. */
  #unfinished = new Set();

  constructor(sessionID) {
    this.sessionID = sessionID;
  }

  message(info) {
    this.#unfinished[info.role === "assistant" && !info.time?.completed ? "add" : "delete"](info.id);
    if (info.sessionID === this.sessionID)
      this.#messages.set(info.id, { ...this.#messages.get(info.id), info });
  }

  part({ id, messageID, tool, state }) {
    const message = this.#messages.get(messageID);
    if (message && tool === "todowrite" && state.status === "completed") {
      message.todos = state.input.todos?.map(todoOf);
    } else if (tool === "task" && state.metadata?.sessionId) {
      const { status, input, metadata } = state;
      const text = input?.description ?? "";
      this.#tasks.set(metadata.sessionId, { call: id, messageID, text, status, metadata });
    }
  }

  forget(messageID) {
    this.#messages.delete(messageID);
  }

  /** Without the messages from `undone` on. */
  details(undone, providers) {
    const all = [...this.#messages.values()];
    const end = all.findIndex(({ info }) => info.id === undone);
    const live = end < 0 ? all : all.slice(0, end);
    const reply = live.findLast(({ info }) => info.tokens?.output > 0)?.info;
    // A compaction's own tokens are those of the context that it replaced.
    const context = reply && !reply.summary ? contextOf(reply, providers) : {};
    return { context, todos: live.findLast(({ todos }) => todos)?.todos ?? [] };
  }

  /** `busy` holds the sessions that are in a turn. One that ends in the background does not say how. */
  subagents(busy) {
    const stateOf = (id, { messageID, status, metadata }) => {
      if (status === "error") return metadata.interrupted ? "stopped" : "failed";
      if (status === "completed" && !metadata.background) return "completed";
      return busy.has(id) || (status === "running" && this.#unfinished.has(messageID)) ? "running" : "ended";
    };
    return [...this.#tasks].slice(-LISTED_TASKS).map(([id, task]) => ({
      id,
      kind: "subagent",
      text: task.text,
      call: task.call,
      state: stateOf(id, task),
    }));
  }
}

// As OpenCode's own sidebar counts.
function contextOf({ tokens, providerID, modelID }, providers) {
  const counts = [tokens.input, tokens.output, tokens.reasoning, tokens.cache?.read, tokens.cache?.write];
  const model = providers.find(({ id }) => id === providerID)?.models[modelID];
  return {
    used: counts.reduce((sum, count) => sum + (+count || 0), 0),
    limit: model?.limit?.context || undefined,
  };
}

// Roost's extension for Pi: it speaks the bridge protocol (docs/bridge.md). Pi makes a new instance for
// each conversation and on /reload. Whatever fails in here ends the connection and never disturbs Pi;
// Roost then falls back to the terminal.
import net from "node:net";
import { Chat } from "./roost-chat.js";
import { Dialogs } from "./roost-dialogs.js";
import { failureOf } from "./roost-failures.js";
import { commandNames, commands, Messages } from "./roost-messages.js";

const OWNER = Symbol.for("roost.bridge");
const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
const CAPABILITIES = "send send_now interrupt models modes commands images context dialogs rewind".split(" ");
const BUSY = { error: "The agent is busy", retry: true };
const FLUSH_MS = 3000;
const SETTLE_MS = 3000;

const modelId = (model) => `${model.provider}/${model.id}`;
const errorOf = (reply) => reply?.stopReason === "error" && (reply.errorMessage || "The request failed");

function thinkingLevels(model) {
  if (!model?.reasoning) return [];
  const mapped = model.thinkingLevelMap ?? {};
  const isOptIn = (level) => level === "xhigh" || level === "max";
  return THINKING_LEVELS.filter((level) => (isOptIn(level) ? mapped[level] : mapped[level] !== null));
}

function extend(pi) {
  let socket, ctx, tui, dialog, lastReply, overdue, measured;
  let running = false;
  const blocks = [];
  const told = {};

  const tell = (type, fields) => socket?.write(`${JSON.stringify({ type, ...fields })}\n`);
  const messages = new Messages(pi, tell);
  const chat = new Chat(tell, messages);
  const dialogs = new Dialogs(tell);

  function tellIfChanged(type, fields) {
    const line = JSON.stringify(fields);
    if (told[type] === line) return false;
    told[type] = line;
    tell(type, fields);
    return true;
  }

  function disconnect() {
    if (socket) delete globalThis[OWNER];
    socket?.end();
    socket = undefined;
  }

  const guarded =
    (action) =>
    (...given) => {
      try {
        if (socket) action(...given);
      } catch {
        disconnect();
      }
    };

  // Pickers raise no event, nor do Selesai's dialogs, but they take the keyboard from the editor.
  function pickerIsOpen() {
    const focused = tui?.getFocusedComponent?.();
    return Boolean(focused?.handleInput && !focused.getText);
  }

  function currentState() {
    const label = blocks.at(-1) ?? dialog;
    if (label) return { state: "blocked", label };
    if (label !== undefined || pickerIsOpen()) return { state: "blocked" };
    // No event tells of a retry, but Pi leaves the failed reply out of the context just before it.
    if (running && errorOf(lastReply) && ctx.sessionManager.getLeafEntry()?.type === "context_edit") {
      return { state: "working", label: `Retrying: ${errorOf(lastReply)}` };
    }
    // Print mode works from start to exit.
    return { state: running || !ctx.isIdle() || !ctx.hasUI ? "working" : "idle" };
  }

  function endTurn({ aborted }) {
    if (!running) return;
    const error = errorOf(lastReply);
    if (aborted || lastReply?.stopReason === "aborted") tell("turn_end", { outcome: "interrupted" });
    else if (error) tell("turn_end", failureOf(error));
    else tell("turn_end", { outcome: "completed" });
    messages.settle(ctx);
    running = false;
  }

  // A version that never says `agent_settled` must not read as working for ever.
  const endOverdueTurn = guarded(() => {
    overdue = undefined;
    if (ctx.isIdle()) endTurn({});
    look();
  });

  function describe() {
    const models = ctx.modelRegistry.getAvailable().map(modelId);
    tellIfChanged("details", {
      model: ctx.model && modelId(ctx.model),
      models: models.map((id) => ({ id, label: id })),
      mode: pi.getThinkingLevel(),
      modes: thinkingLevels(ctx.model).map((level) => ({ id: level, label: `Thinking: ${level}` })),
      command_prefixes: commandNames(pi),
    });
    measure();
  }

  // After a compaction Pi has no count until the next reply.
  function measure() {
    const usage = ctx.getContextUsage?.();
    measured = ctx.sessionManager.getLeafId();
    tell("details", { context: { used: usage?.tokens, limit: usage?.contextWindow } });
  }

  const look = guarded(() => {
    chat.catchUp(ctx);
    messages.watch(ctx);
    if (measured !== ctx.sessionManager.getLeafId()) measure();
    if (running && ctx.isIdle()) overdue ??= setTimeout(endOverdueTurn, SETTLE_MS).unref();
    if (tellIfChanged("state", currentState())) describe();
  });

  const requests = {
    send(request) {
      const { state } = currentState();
      if (state === "blocked" || (state === "working" && !(request.now && running && !ctx.signal?.aborted))) {
        return BUSY;
      }
      messages.send(ctx, request, state === "working");
    },
    interrupt() {
      // Aborting would leave the dialog open, and the turn waiting for it.
      if (dialog !== undefined && !dialogs.areOpen)
        throw new Error("A dialog is open. Answer it, or press Esc, in the terminal.");
      ctx.abort();
      dialogs.cancelAll();
    },
    answer: (request) => dialogs.answer(request),
    commands: () => ({ commands: commands(pi) }),
    rewind: ({ item }) => (currentState().state === "idle" ? messages.goBack(ctx, item) : BUSY),
    async set_model({ model }) {
      const found = ctx.modelRegistry.getAvailable().find((other) => modelId(other) === model);
      if (!(found && (await pi.setModel(found)))) throw new Error(`${model} is not available. Use /login.`);
      describe();
    },
    set_mode({ mode }) {
      pi.setThinkingLevel(mode);
      if (pi.getThinkingLevel() !== mode) throw new Error(`This model cannot think at the level ${mode}.`);
      describe();
    },
    replay() {
      chat.restart(ctx);
      delete told.details;
      describe();
    },
    ping() {},
  };

  async function obey(line) {
    const request = JSON.parse(line);
    try {
      if (!Object.hasOwn(requests, request.type)) throw new Error("This agent cannot do that.");
      tell("result", { request: request.request, ...(await requests[request.type](request)) });
    } catch (error) {
      tell("result", { request: request.request, error: error.message });
    }
    look();
  }

  function connect() {
    globalThis[OWNER] = true;
    socket = net.createConnection(process.env.ROOST_BRIDGE_SOCKET).setEncoding("utf8").unref();
    let unread = "";
    let obeying = Promise.resolve();
    socket.on("error", disconnect).on("data", (data) => {
      const lines = (unread + data).split("\n");
      unread = lines.pop();
      for (const line of lines) obeying = obeying.then(() => obey(line)).catch(disconnect);
    });
  }

  const begin = guarded(() => {
    const capabilities = ctx.hasUI ? CAPABILITIES : ["interrupt", "context"];
    tell("hello", { version: 1, pid: process.pid, capabilities });
    chat.restart(ctx);
    describe();
    if (ctx.hasUI) dialogs.watch(ctx.ui);
    // A widget of no height is drawn with every frame, which is the only sign of a picker or of `!command`.
    const widget = (given) => {
      tui = given;
      return {
        invalidate() {},
        render() {
          queueMicrotask(look);
          return [];
        },
      };
    };
    ctx.ui.setWidget("roost", widget, { placement: "belowEditor" });
    look();
  });

  const handlers = {
    input: (event) => messages.noteInput(event),
    agent_start() {
      running = true;
      lastReply = undefined;
      clearTimeout(overdue);
      overdue = undefined;
    },
    message_start: ({ message }) => messages.noteStart(message),
    message_update: (event) => chat.streamReply(event),
    message_end({ message }) {
      if (message.role === "assistant") lastReply = message;
      setImmediate(look); // Pi makes its entry after the handlers have run
    },
    tool_execution_update: (event) => chat.streamOutput(event),
    agent_settled: endTurn,
    session_tree: () => chat.tellLeaf(ctx),
    ui_prompt_start({ title }) {
      dialog = title?.trim().split("\n")[0] ?? "";
    },
    ui_prompt_end() {
      dialog = undefined;
    },
    model_select: describe,
    thinking_level_select: describe,
  };

  for (const [name, handle] of Object.entries(handlers)) {
    const act = guarded((event, context) => {
      ctx = context;
      chat.catchUp(ctx);
      handle(event);
      look();
    });
    pi.on(name, act);
  }

  const stopListening = pi.events.on("herdr:blocked", (event) => {
    if (event?.active) blocks.push(String(event.label || ""));
    else blocks.splice(blocks.lastIndexOf(event?.label), 1); // the last one, unless the label names another
    look();
  });

  pi.on("session_start", (_event, context) => {
    // A subagent that runs in this process may load the extension too.
    if (globalThis[OWNER] || !process.env.ROOST_BRIDGE_SOCKET) return;
    ctx = context;
    connect();
    begin();
  });

  pi.on("session_shutdown", async () => {
    stopListening?.();
    look();
    guarded(() => messages.abandon())();
    const closing = socket;
    disconnect();
    if (!closing) return;
    await new Promise((done) => {
      const timer = setTimeout(done, FLUSH_MS);
      closing.once("close", () => done(clearTimeout(timer)));
    });
  });
}

export default function (pi) {
  try {
    extend(pi);
  } catch {
    // Pi refuses to start with an extension that throws.
  }
}

// Roost's plugin for OpenCode's TUI: a client of its API and events that speaks the bridge protocol
// (docs/bridge.md). Events and requests are handled one at a time, in order. Whatever fails in here ends
// the connection and never disturbs OpenCode; Roost then falls back to the terminal.
import net from "node:net";
import { Approvals } from "./roost-approvals.js";
import { Conversation, EVENTS } from "./roost-conversation.js";
import { BUSY, Prompts } from "./roost-prompts.js";
import { Selection } from "./roost-selection.js";

const CAPABILITIES = [
  ...["send", "send_now", "approve", "interrupt", "models", "modes"],
  ...["commands", "images", "context", "todos", "rewind"],
];
const CALL_MS = 60_000;
// How long `--continue` or `--prompt` may take to open a conversation, which they may also never do. One
// named by `--session`, or a fork's, is awaited for good: copying a long one takes any time.
const OPENING_MS = 30_000;
// How long the TUI may differ from what the events told, before they count as no longer understood.
const DOUBT_MS = 5000;

// With the user's `--port` calls go over HTTP, and one is lost if it meets the end of an idle connection.
const HEADERS = { connection: "close" };

class Link {
  conversation;
  approvals = new Approvals(this);
  /** The sessions that are in a turn, shown or not. */
  busy = new Set();
  #socket;
  #queue = Promise.resolve();
  #told = {};
  #opening = Boolean(process.env.ROOST_OPENCODE_OPENS);
  /** Sessions that began a turn before the TUI showed them, as the first prompt's does. */
  #begun = new Set();
  #doubt;

  constructor(api) {
    this.api = api;
    this.selection = new Selection(api);
    this.prompts = new Prompts(this);
    this.#socket = net.createConnection(process.env.ROOST_BRIDGE_SOCKET).setEncoding("utf8").unref();
    let unread = "";
    this.#socket.on("close", () => (this.#socket = undefined));
    this.#socket.on("error", () => {});
    this.#socket.on("data", (data) => {
      const lines = (unread + data).split("\n");
      unread = lines.pop();
      for (const line of lines) this.later(() => this.#obey(JSON.parse(line)));
    });
    this.tell("hello", { version: 1, pid: process.pid, capabilities: CAPABILITIES });
  }

  async start() {
    const { api } = this;
    api.lifecycle.onDispose(() => this.giveUp("Roost's plugin was switched off in OpenCode."));
    // Copied, because the TUI keeps an event's objects as its own state, and changes them.
    const take = (type, properties) => this.later(() => this.#take(type, properties));
    for (const type of [...EVENTS, "permission.asked", "question.asked", "question.replied"])
      api.event.on(type, ({ properties }) => take(type, structuredClone(properties)));
    for (const type of ["server.connected", "server.instance.disposed"]) {
      api.event.on(type, () => this.later(() => this.#catchUp()));
    }
    // Not in the queue: listing them waits for the user's MCP servers.
    this.prompts.listCommands().then(
      () => this.later(() => this.#follow()),
      () => {},
    );
    if (process.env.ROOST_OPENCODE_OPENS === "perhaps") this.after(OPENING_MS, () => (this.#opening = false));
    await this.selection.watch(() => {
      // Reading these subscribes to them.
      const shown = api.route.current.params?.sessionID;
      void [api.state.ready, api.ui.dialog.open, shown && this.#asShown(shown), this.selection.details()];
      this.later(() => this.#follow());
    }, this.giveUp);
  }

  tell = (type, fields) => this.#socket?.write(`${JSON.stringify({ type, ...fields })}\n`);

  giveUp = (cause) => {
    const broken =
      cause instanceof Error ? `Roost does not understand this OpenCode (${cause.message}).` : cause;
    this.tell("record", { record: { broken } });
    this.#socket?.end();
    this.#socket = undefined;
  };

  later(action) {
    const step = async () => {
      if (!this.#socket) return;
      await action();
      this.#tellState();
    };
    this.#queue = this.#queue
      .then(step)
      .catch((error) => this.giveUp(error instanceof Error ? error : Error(error)));
  }

  after(milliseconds, action) {
    return setTimeout(() => this.later(action), milliseconds).unref();
  }

  /** `name` is an operation of OpenCode's OpenAPI document, as its client spells it. */
  async call(name, parameters, signal = AbortSignal.timeout(CALL_MS)) {
    const groups = name.split(".");
    const method = groups.pop();
    const given = { directory: this.conversation?.session.directory, ...parameters }; // it may be a worktree
    const late = new Promise((_, fail) => signal?.addEventListener("abort", () => fail(signal.reason)));
    const answer = groups
      .reduce((owner, group) => owner[group], this.api.client)
      [method](given, { headers: HEADERS });
    const { data, error, response } = await Promise.race([answer, late]);
    if (response?.ok) return data;
    const text = error?.data?.message ?? error?.message ?? `${name} failed`;
    throw Object.assign(new Error(text), { status: response?.status });
  }

  async show(session) {
    await this.conversation?.leave();
    const had = this.conversation;
    this.conversation = session && new Conversation(this, session);
    if (had && !session) this.tell("record", { record: { left: true } });
    await this.#catchUp(this.#begun.has(session?.id));
    this.#begun.clear();
    delete this.#told.progress;
  }

  async #catchUp(hasBegun) {
    this.busy = new Set(Object.keys(await this.call("session.status")));
    await this.conversation?.catchUp(hasBegun);
    await this.approvals.catchUp();
  }

  titleOf = (sessionID) => this.api.state.session.get(sessionID)?.title ?? sessionID;

  async #take(type, properties) {
    if (!this.conversation && properties.status?.type === "busy") this.#begun.add(properties.sessionID);
    if (type === "session.status")
      this.busy[properties.status.type === "idle" ? "delete" : "add"](properties.sessionID);
    await this.conversation?.take(type, properties);
    if (/^(permission|question)\./.test(type)) this.approvals.take(type, properties);
  }

  /** OpenCode's `--fork` copies only a whole conversation, and a copy works in its original's folder. */
  async #fork() {
    const [sessionID, messageID] = process.env.ROOST_OPENCODE_FORKS.split(" ");
    process.env.ROOST_OPENCODE_FORKS = "";
    const copy = await this.call("session.fork", { sessionID, messageID }, null);
    const { directory } = this.api.state.path;
    if (copy.directory !== directory) {
      const move = { sessionID: copy.id, destination: { directory }, moveChanges: false };
      await this.call("experimental.controlPlane.moveSession", move);
    }
    this.api.route.navigate("session", { sessionID: copy.id });
  }

  async #follow() {
    if (process.env.ROOST_OPENCODE_FORKS && this.api.state.ready && this.api.state.path.directory)
      await this.#fork();
    const { name, params } = this.api.route.current;
    if (name === "home" && this.conversation) await this.show(undefined);
    // `--continue` begins at a session that does not exist.
    const shown = name === "session" && params.sessionID.startsWith("ses") && params.sessionID;
    if (shown && !this.conversation?.has(shown)) {
      const root = await this.#rootOf(shown);
      if (root && root.id !== this.conversation?.id) await this.show(root);
      this.#opening = false;
    }
    if (this.selection.isBlind) this.#tellIfChanged("record", { record: { blind: true } });
    const command_prefixes = this.prompts.prefixes();
    this.#tellIfChanged("details", { ...this.selection.details(), command_prefixes });
    clearTimeout(this.#doubt);
    this.#doubt = this.after(DOUBT_MS, () => this.#compare());
  }

  async #rootOf(sessionID) {
    try {
      const session = await this.call("session.get", { sessionID });
      return session.parentID ? await this.#rootOf(session.parentID) : session;
    } catch (error) {
      if (error.status !== 404) throw error;
    }
  }

  #asShown(id) {
    const { status, permission, question } = this.api.state.session;
    return {
      busy: (status(id)?.type ?? "idle") !== "idle",
      asks: permission(id).length + question(id).length > 0,
    };
  }

  #compare(again = true) {
    const { conversation } = this;
    if (!conversation) return;
    const { busy, asks } = this.#asShown(conversation.id);
    if (busy === conversation.isBusy && (!asks || this.approvals.areOpen)) return;
    if (!again) throw new Error("its events and its terminal disagree");
    this.#doubt = this.after(DOUBT_MS, () => this.#compare(false));
  }

  get state() {
    if (this.conversation?.isRunning) return { state: "working", label: this.conversation.label };
    return { state: this.api.ui.dialog.open ? "blocked" : "idle" };
  }

  #tellState() {
    const { state, conversation } = this;
    const isInTurn = (id) => this.#begun.has(id) || (conversation?.isRunning && conversation.has(id));
    const subagents = conversation?.progress.subagents(this.busy) ?? [];
    const others = [...this.busy]
      .filter((id) => !isInTurn(id) && !subagents.some((task) => task.id === id))
      .map((id) => ({ id, text: this.titleOf(id) }));
    this.#tellIfChanged("details", { background: [...subagents, ...others] }, "background");
    const progress = conversation?.progress.details(
      conversation.session.revert?.messageID,
      this.api.state.provider,
    );
    this.#tellIfChanged("details", progress ?? { context: {}, todos: [] }, "progress");
    const isReady = this.#told.state || (this.api.state.ready && this.#told.details && !this.#opening);
    if (isReady || state.state !== "idle") this.#tellIfChanged("state", state);
  }

  #tellIfChanged(type, fields, key = type) {
    const line = JSON.stringify(fields);
    if (this.#told[key] !== line) this.tell(type, fields);
    this.#told[key] = line;
  }

  #requests = {
    send: (request) => this.prompts.send(request),
    answer: (request) => this.approvals.answer(request),
    commands: async () => ({ commands: await this.prompts.listCommands() }),
    rewind: ({ item }) => (this.state.state === "idle" ? this.conversation?.goBack(item) : BUSY),
    interrupt: () => this.conversation?.interrupt(),
    set_model: ({ model }) => this.selection.setModel(model),
    set_mode: ({ mode }) => this.selection.setAgent(mode),
    replay: () => {
      this.#told = {};
      return this.#catchUp();
    },
    ping() {},
  };

  async #obey(request) {
    await this.#follow();
    let result;
    try {
      if (!Object.hasOwn(this.#requests, request.type)) throw new Error("This agent cannot do that.");
      result = await this.#requests[request.type](request);
    } catch (error) {
      result = { error: error.message };
    }
    await this.#follow();
    this.tell("result", { request: request.request, ...result });
  }
}

export default {
  id: "roost",
  async tui(api) {
    if (!process.env.ROOST_BRIDGE_SOCKET) return;
    const link = new Link(api);
    await link.start().catch(link.giveUp);
  },
};

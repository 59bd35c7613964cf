// Hands Roost's messages to Pi, and follows each one until it is delivered or certainly dropped.
import { existsSync, readFileSync } from "node:fs";
import { textOf } from "./roost-chat.js";

const BUILT_IN = {
  new: "Start a new conversation",
  compact: "Summarise the conversation to free its context",
  reload: "Load extensions, skills, prompts and settings again",
  quit: "End the agent",
};
const RUNNABLE = Object.keys(BUILT_IN);
const TERMINAL_ONLY = `settings model tree thinking scoped-models export import share bug copy name session
  changelog hotkeys fork clone trust login logout resume`.split(/\s+/);
const OWN_COMMAND = "roost";

export function commandNames(pi) {
  const names = [...RUNNABLE, ...TERMINAL_ONLY, ...pi.getCommands().map((command) => command.name)];
  return names.map((name) => `/${name}`);
}

/** Those that a message can run. */
export function commands(pi) {
  const added = pi.getCommands().filter(({ name }) => name !== OWN_COMMAND);
  return [
    ...added.map(({ name, description }) => ({ name, description: String(description ?? "") })),
    ...Object.entries(BUILT_IN).map(([name, description]) => ({ name, description })),
  ];
}

const imageBlock = ({ path, media_type }) => ({
  type: "image",
  data: readFileSync(path, "base64"),
  mimeType: media_type,
});

// The editor rewrites line ends and tabs.
const asEdited = (text) => text.replace(/\r\n?/g, "\n").replace(/\t/g, "    ");

export class Messages {
  /** `{id, text, stage}`. The stage goes from "sent" to "started", or through "queued" to "withdrawn". */
  #pending = [];
  /** Inputs of this turn that came from the terminal or from another extension. */
  #foreign = 0;
  /** Takes the context of the next `/roost lend`. */
  #borrower;

  constructor(pi, tell) {
    this.pi = pi;
    this.tell = tell;
    // Only a command's handler may replace the session, or move in it.
    pi.registerCommand(OWN_COMMAND, {
      description: "Used by Roost to run /new, /reload and /quit, and to go back",
      handler: async (action, ctx) => {
        if (action === "lend") this.#borrower?.(ctx);
        else if (action === "new") await ctx.newSession();
        else if (action === "reload") await ctx.reload();
        else if (action === "quit") ctx.shutdown();
      },
    });
  }

  send(ctx, { request: id, text, images = [] }, midTurn) {
    const [, name, argument] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
    const command = this.pi.getCommands().find((other) => other.name === name);
    if (TERMINAL_ONLY.includes(name)) throw new Error(`/${name} works only in the terminal. Type it there.`);
    const isPath = name?.includes("/") || existsSync(`/${name}`);
    if (name && !isPath && !command && !RUNNABLE.includes(name)) {
      throw new Error(`The agent has no command /${name}. Type / to see its commands.`);
    }
    if (midTurn && (command || RUNNABLE.includes(name))) {
      throw new Error(`/${name} cannot be sent during a turn. Queue it instead.`);
    }
    if (RUNNABLE.includes(name) || command?.source === "extension") {
      if (images.length > 0) throw new Error(`/${name} takes no images. Send them in a message.`);
      // Pi keeps no entry of a command, so this is its receipt.
      this.tell("item", { id: `command:${id}`, kind: "user", text, message: id });
      if (name === "compact") this.#compact(ctx, id, argument);
      else this.#submit(RUNNABLE.includes(name) ? `/${OWN_COMMAND} ${name}` : text, true);
      return;
    }
    if (ctx.modelRegistry.getAvailable().length === 0) {
      throw new Error("The agent has no model. Use /login in its terminal, then retry.");
    }
    if (images.length > 0 && !ctx.model?.input?.includes("image")) {
      throw new Error("This model takes no images. Choose another, then retry.");
    }
    const content = images.length > 0 ? [{ type: "text", text }, ...images.map(imageBlock)] : text;
    // One that Pi never took, as when another extension handled it, must not get this one's receipt.
    if (!midTurn && !ctx.hasPendingMessages()) this.#pending = [];
    if (!midTurn) this.#foreign = 0;
    this.#pending.push({ id, text, stage: "sent" });
    this.#submit(content, Boolean(command));
  }

  /** Move to just before a prompt, as /tree does, but without putting its text into the editor. */
  async goBack(ctx, entryId) {
    if (!ctx.sessionManager.getBranch().some(({ id }) => id === entryId)) {
      throw new Error("The agent keeps no record of that command. Choose a message.");
    }
    const commandContext = await new Promise((lend) => {
      this.#borrower = lend;
      this.#submit(`/${OWN_COMMAND} lend`, true);
    });
    const draft = ctx.ui.getEditorText();
    const { cancelled } = await commandContext.navigateTree(entryId);
    if (cancelled) throw new Error("One of the agent's extensions did not let it go back.");
    if (!draft.trim()) ctx.ui.setEditorText(draft);
  }

  noteInput({ text, source }) {
    if (source !== "extension" || !this.#pending.some((message) => message.text === text)) this.#foreign += 1;
  }

  noteStart({ role, content }) {
    if (role !== "user") return;
    const waiting = this.#pending.filter((message) => message.stage !== "started");
    const same = waiting.find((message) => message.text === textOf(content));
    // A template or another extension may have rewritten it; then only the order tells.
    const started = same ?? (this.#foreign === 0 ? waiting[0] : undefined);
    if (started) started.stage = "started";
    else this.#foreign = Math.max(0, this.#foreign - 1);
  }

  receiptFor(message) {
    const at = message?.role === "user" ? this.#pending.findIndex(({ stage }) => stage === "started") : -1;
    return at < 0 ? undefined : this.#pending.splice(at, 1)[0].id;
  }

  /** On an interrupt Pi moves its queue into the editor, where Enter would send ours a second time. */
  watch(ctx) {
    for (const message of this.#pending) {
      if (ctx.hasPendingMessages()) {
        if (message.stage === "sent") message.stage = "queued";
      } else if (message.stage === "queued") {
        const draft = `\n\n${ctx.ui.getEditorText()}\n\n`;
        const rest = draft.replace(`\n\n${asEdited(message.text)}\n\n`, "\n\n");
        if (rest === draft) continue;
        ctx.ui.setEditorText(rest.slice(2, -2));
        message.stage = "withdrawn";
      }
    }
  }

  /** Only now is it certain that Pi had not already picked up a message that it moved to the editor. */
  settle(ctx) {
    this.watch(ctx);
    this.#giveBack(["withdrawn"]);
    this.#foreign = 0;
  }

  /** The conversation is closing, and its queue with it. */
  abandon() {
    this.#giveBack(["queued", "withdrawn"]);
  }

  #giveBack(stages) {
    for (const { id, stage } of this.#pending)
      if (stages.includes(stage)) this.tell("returned", { message: id });
    this.#pending = this.#pending.filter(({ stage }) => !stages.includes(stage));
  }

  #submit(content, expandPromptTemplates) {
    // Without `deliverAs`, a message that meets a turn is lost.
    this.pi.sendUserMessage(content, { deliverAs: "steer", expandPromptTemplates });
  }

  #compact(ctx, id, instructions) {
    const onError = ({ message }) =>
      this.tell("item", { id: `command:${id}:error`, kind: "notice", text: message, is_error: true });
    ctx.compact({ customInstructions: instructions || undefined, onError });
  }
}

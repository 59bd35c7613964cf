// Hands Roost's messages to Pi, and follows each one until it is delivered or certainly dropped.
import { textOf } from "./roost-chat.js";

const RUNNABLE = ["new", "compact", "reload", "quit"];
const TERMINAL_ONLY = `settings model tree thinking scoped-models export import share bug copy name session
  changelog hotkeys fork clone trust login logout resume`.split(/\s+/);
const OWN_COMMAND = "roost";

export function commandNames(pi) {
  const names = [...RUNNABLE, ...TERMINAL_ONLY, ...pi.getCommands().map((command) => command.name)];
  return names.map((name) => `/${name}`);
}

// The editor rewrites line ends and tabs.
const asEdited = (text) => text.replace(/\r\n?/g, "\n").replace(/\t/g, "    ");

export class Messages {
  /** `{id, text, stage}`. The stage goes from "sent" to "started", or through "queued" to "withdrawn". */
  #pending = [];
  /** Inputs of this turn that came from the terminal or from another extension. */
  #foreign = 0;

  constructor(pi, tell) {
    this.pi = pi;
    this.tell = tell;
    // Only a command's handler may replace the session.
    pi.registerCommand(OWN_COMMAND, {
      description: "Used by Roost to run /new, /reload and /quit",
      async handler(action, ctx) {
        if (action === "new") await ctx.newSession();
        else if (action === "reload") await ctx.reload();
        else if (action === "quit") ctx.shutdown();
      },
    });
  }

  send(ctx, { request: id, text }, midTurn) {
    const [, name, argument] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
    const command = this.pi.getCommands().find((other) => other.name === name);
    if (TERMINAL_ONLY.includes(name)) throw new Error(`/${name} works only in the terminal. Type it there.`);
    if (midTurn && (command || RUNNABLE.includes(name))) {
      throw new Error(`/${name} cannot be sent during a turn. Queue it instead.`);
    }
    if (RUNNABLE.includes(name) || command?.source === "extension") {
      // Pi keeps no entry of a command, so this is its receipt.
      this.tell("item", { id: `command:${id}`, kind: "user", text, message: id });
      if (name === "compact") this.#compact(ctx, id, argument);
      else this.#submit(RUNNABLE.includes(name) ? `/${OWN_COMMAND} ${name}` : text, true);
      return;
    }
    if (ctx.modelRegistry.getAvailable().length === 0) {
      throw new Error("The agent has no model. Use /login in its terminal, then retry.");
    }
    // One that Pi never took, as when another extension handled it, must not get this one's receipt.
    if (!midTurn && !ctx.hasPendingMessages()) this.#pending = [];
    if (!midTurn) this.#foreign = 0;
    this.#pending.push({ id, text, stage: "sent" });
    this.#submit(text, Boolean(command));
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

  #submit(text, expandPromptTemplates) {
    // Without `deliverAs`, a message that meets a turn is lost.
    this.pi.sendUserMessage(text, { deliverAs: "steer", expandPromptTemplates });
  }

  #compact(ctx, id, instructions) {
    const onError = ({ message }) =>
      this.tell("item", { id: `command:${id}:error`, kind: "notice", text: message, is_error: true });
    ctx.compact({ customInstructions: instructions || undefined, onError });
  }
}

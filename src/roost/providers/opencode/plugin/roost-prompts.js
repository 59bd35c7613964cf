// Hands Roost's messages to OpenCode, as its own prompt box would.
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { imagePart, mentionedParts } from "./roost-files.js";

export const BUSY = { error: "The agent is busy", retry: true };
const BUILT_IN = { new: ["new", "clear"], compact: ["compact", "summarize"], exit: ["exit", "quit", "q"] };
const DESCRIPTIONS = {
  new: "Start a new conversation",
  compact: "Summarise the conversation to free its context",
  exit: "End the agent",
};

// OpenCode orders messages by id, which begins with the low 48 bits of the time in 4096ths of a millisecond.
function newMessageId() {
  const time = BigInt.asUintN(48, BigInt(Date.now()) * 4096n);
  return `msg_${time.toString(16).padStart(12, "0")}${randomBytes(7).toString("hex")}`;
}

export class Prompts {
  #commands = [];

  constructor(link) {
    this.link = link;
  }

  /** Those that a message can run, skills and MCP prompts among them. */
  async listCommands() {
    const added = await this.link.call("command.list", {});
    this.#commands = added.map(({ name }) => name);
    return [
      ...Object.entries(DESCRIPTIONS).map(([name, description]) => ({ name, description })),
      ...added.map(({ name, description }) => ({ name, description: description ?? "" })),
    ];
  }

  #terminalOnly() {
    const { keymap } = this.link.api;
    const entries = keymap.getCommandEntries({ visibility: "registered", namespace: "palette" });
    return entries.flatMap(({ command }) => (command.slashName ? [command.slashName] : []));
  }

  prefixes() {
    const names = new Set([...Object.values(BUILT_IN).flat(), ...this.#commands, ...this.#terminalOnly()]);
    return ["!", ...[...names].sort().map((name) => `/${name}`)];
  }

  async send({ request, text, now, images = [] }) {
    const { link } = this;
    const { state } = link.state;
    const midTurn = state === "working";
    if (state === "blocked" || link.approvals.areOpen) return BUSY;
    if (midTurn && !(now && link.conversation.takesSteers)) return BUSY;

    const [, name, argument] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
    if (name) await this.listCommands();
    const builtIn = Object.keys(BUILT_IN).find((action) => BUILT_IN[action].includes(name));
    const action = this.#commands.includes(name) ? "command" : builtIn || (/^!\s*\S/.test(text) && "shell");
    if (!action && this.#terminalOnly().includes(name)) {
      throw new Error(`/${name} works only in the terminal. Type it there.`);
    }
    if (!action && name && !name.includes("/") && !existsSync(`/${name}`)) {
      throw new Error(`The agent has no command /${name}. Type / to see its commands.`);
    }
    if (images.length > 0 && action && action !== "command") {
      throw new Error("That command takes no images. Send them in a message.");
    }
    if (images.length > 0 && !link.selection.takesImages) {
      throw new Error("This model takes no images. Choose another, then retry.");
    }
    const files = images.map(imagePart);
    if (action && midTurn) throw new Error("A command cannot be sent during a turn. Queue it instead.");
    if (action === "compact" && !link.conversation)
      throw new Error("There is no conversation to compact yet.");
    // OpenCode keeps no text of these, so this is their receipt.
    const confirm = () =>
      link.tell("item", { id: `command:${request}`, kind: "user", text, message: request });
    if (action === "new" || action === "exit") {
      confirm();
      if (action === "exit") return void link.api.keymap.dispatchCommand("app.exit");
      link.api.route.navigate("home");
      return void link.tell("record", { record: { left: true } });
    }

    const chosen = link.selection.current();
    const conversation = link.conversation ?? (await this.#begin(chosen));
    const prompt = { sessionID: conversation.id, messageID: newMessageId(), ...chosen };
    if (!action || action === "command") conversation.expect(prompt.messageID, { request, isSteer: midTurn });
    if (!action) {
      const parts = [
        { type: "text", text },
        ...mentionedParts(text, conversation.session.directory),
        ...files,
      ];
      try {
        await link.call("session.promptAsync", { ...prompt, parts });
      } catch (error) {
        if (error.status) throw error;
        return; // it may have arrived all the same: a receipt tells, or Roost calls it unconfirmed
      }
    } else if (action === "command") {
      const model = `${chosen.model.providerID}/${chosen.model.modelID}`;
      this.#run("session.command", { ...prompt, model, command: name, arguments: argument, parts: files });
    } else {
      confirm();
      if (action === "shell") this.#run("session.shell", { ...prompt, command: text.slice(1).trim() });
      else this.#run("session.summarize", { sessionID: conversation.id, ...chosen.model });
    }
    conversation.begin();
  }

  async #begin({ agent, model, variant }) {
    const { link } = this;
    const chosen = { agent, model: { providerID: model.providerID, id: model.modelID, variant } };
    const session = await link.call("session.create", chosen);
    link.api.route.navigate("session", { sessionID: session.id });
    await link.show(session);
    return link.conversation;
  }

  /** These calls return only when their turn has ended, which the events tell sooner. */
  #run(name, parameters) {
    const { conversation } = this.link;
    this.link.call(name, parameters, null).catch(({ message, status }) => {
      if (status) this.link.later(() => conversation.fail({ name: "UnknownError", data: { message } }));
    });
  }
}

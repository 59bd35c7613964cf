// Passes on the session's entries, each once, and the text that streams ahead of them.

const TAIL_KINDS = { text_delta: "assistant", thinking_delta: "thinking" };
const SHELLS = ["bash", "powershell"];

export function textOf(content) {
  if (typeof content === "string") return content;
  return (content ?? []).map((block) => block.text ?? "").join("");
}

// Without what Roost never shows and what can be megabytes long: images, prompts, extensions' data.
function slim({ data, details, systemMessage, ...entry }) {
  const slimBlocks = (content) =>
    Array.isArray(content) ? content.map(({ data, ...rest }) => rest) : content;
  if (!entry.message) return { ...entry, content: slimBlocks(entry.content) };
  const { role, content, details: result } = entry.message;
  const message = { ...entry.message, content: slimBlocks(content), details: { patch: result?.patch } };
  return { ...entry, message: role === "system" ? { role } : message };
}

export class Chat {
  #count = 0;
  #leaf;
  #outputs = new Map();

  constructor(tell, messages) {
    this.tell = tell;
    this.messages = messages;
  }

  restart(ctx) {
    const sessions = ctx.sessionManager;
    const entries = sessions.getEntries();
    this.tell("session", { id: sessions.getSessionId(), transcript: sessions.getSessionFile() });
    for (const entry of entries.slice(0, this.#count)) this.tell("record", { record: slim(entry) });
    this.catchUp(ctx);
  }

  catchUp(ctx) {
    const leaf = ctx.sessionManager.getLeafId();
    if (leaf === this.#leaf) return;
    this.#leaf = leaf;
    for (const entry of ctx.sessionManager.getEntries().slice(this.#count)) {
      this.#count += 1;
      this.tell("record", { record: slim(entry), message: this.messages.receiptFor(entry.message) });
      if (entry.message?.role === "assistant") this.#expectOutputs(entry);
    }
  }

  streamReply({ message, assistantMessageEvent: { type, contentIndex, delta } }) {
    const kind = TAIL_KINDS[type];
    if (kind) this.tell("tail", { id: `${message.timestamp}:${contentIndex}`, kind, text: delta });
  }

  streamOutput({ toolCallId, partialResult }) {
    const output = this.#outputs.get(toolCallId);
    const whole = textOf(partialResult?.content);
    if (!output || whole === output.text) return;
    const append = whole.startsWith(output.text);
    const text = append ? whole.slice(output.text.length) : whole;
    this.tell("tail", { id: output.id, kind: "terminal", text, append });
    output.text = whole;
  }

  #expectOutputs({ id, message }) {
    this.#outputs.clear();
    for (const [index, block] of (message.content ?? []).entries()) {
      if (SHELLS.includes(block.name)) this.#outputs.set(block.id, { id: `${id}:${index}:output`, text: "" });
    }
  }
}

// Passes on the session's entries, each once, and the text that streams ahead of them.

const TAIL_KINDS = { text_delta: "assistant", thinking_delta: "thinking" };
const SHELLS = ["bash", "powershell"];
const FOLLOWING = 40; // enough to get past a reply's tool results

export function textOf(content) {
  if (typeof content === "string") return content;
  return (content ?? []).map((block) => block?.text ?? "").join("");
}

// Without what Roost never shows and what can be megabytes long: images, prompts, extensions' data.
function slim({ data, details, systemMessage, ...entry }) {
  const slimBlocks = (content) => content?.map?.((block) => ({ ...block, data: undefined })) ?? content;
  if (!entry.message) return { ...entry, content: slimBlocks(entry.content) };
  const { role, content, details: result } = entry.message;
  const message = { ...entry.message, content: slimBlocks(content), details: { patch: result?.patch } };
  return { ...entry, message: role === "system" ? { role } : message };
}

// An entry that begins a branch brings those that first followed its parent: they tell what it undoes.
function recordOf(entry, entries, at) {
  if (entry.parentId === entries[at - 1]?.id) return slim(entry);
  const from = entries.findIndex(({ id }) => id === entry.parentId) + 1;
  return { ...slim(entry), following: entries.slice(from, Math.min(at, from + FOLLOWING)).map(slim) };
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
    this.tell("session", { id: sessions.getSessionId(), transcript: sessions.getSessionFile() });
    const told = sessions.getEntries().slice(0, this.#count);
    for (const at of told.keys()) this.tell("record", { record: recordOf(told[at], told, at) });
    this.catchUp(ctx);
    this.tellLeaf(ctx);
  }

  catchUp(ctx) {
    const leaf = ctx.sessionManager.getLeafId();
    if (leaf === this.#leaf) return;
    this.#leaf = leaf;
    const entries = ctx.sessionManager.getEntries();
    for (const entry of entries.slice(this.#count)) {
      const record = recordOf(entry, entries, this.#count++);
      this.tell("record", { record, message: this.messages.receiptFor(entry.message) });
      if (entry.message?.role === "assistant") this.#expectOutputs(entry);
    }
  }

  /** Where the next entry will hang, which /tree changes without writing one. */
  tellLeaf(ctx) {
    const leaf = { type: "leaf", parentId: this.#leaf };
    this.tell("record", { record: recordOf(leaf, ctx.sessionManager.getEntries(), this.#count) });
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
      if (SHELLS.includes(block?.name))
        this.#outputs.set(block.id, { id: `${id}:${index}:output`, text: "" });
    }
  }
}

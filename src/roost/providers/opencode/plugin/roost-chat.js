// Passes on a conversation's messages and parts, its subagents' too, and the text that streams ahead of them.

const TAIL_KINDS = { text: "assistant", reasoning: "thinking" };

// Without what Roost never shows and what can be megabytes long: images, whole files, diagnostics.
function slim({ url, source, metadata, ...part }) {
  if (!part.state) return part;
  const { attachments, raw, ...state } = part.state;
  const { diff, output, exit, interrupted } = state.metadata ?? {};
  const kept = { diff, exit, interrupted, output: state.status === "error" ? output : undefined };
  return { ...part, state: { ...state, metadata: kept } };
}

export class Chat {
  /** The tool item under which each subagent's session works. */
  subagents = new Map();
  #infos = new Map();
  #streams = new Map();
  #calls = new Map();

  constructor(tell) {
    this.tell = tell;
  }

  knows(messageID) {
    return this.#infos.has(messageID);
  }

  toolOf(call) {
    return call && this.#calls.get(`${call.messageID}:${call.callID}`);
  }

  message({ id, sessionID, role, time, error, tokens, providerID, modelID }) {
    error &&= { name: error.name, data: { message: error.data?.message } };
    const info = { id, sessionID, role, time, error };
    this.#infos.set(id, { parts: new Set(), ...this.#infos.get(id), info });
    if (error && time?.completed) this.#record(id, []);
    if (tokens && time?.completed) {
      this.tell("record", { record: { info: { id, role, time, tokens, providerID, modelID }, parts: [] } });
    }
  }

  forget(messageID) {
    this.#infos.delete(messageID);
  }

  /** Tell what /undo has taken back: all from this message on, or nothing. The next prompt deletes it. */
  undo(sessionID, from) {
    const own = [...this.#infos.values()].filter(({ info }) => info.sessionID === sessionID);
    const at = own.findIndex(({ info }) => info.id === from);
    const undone = at < 0 ? [] : own.slice(at, at + 2).flatMap(({ parts }) => [...parts]);
    if (own.length > 0) this.tell("record", { record: { after: own.at(-1).info.id, undone } });
  }

  /** `message` names Roost's message, of which this part is the receipt. */
  part(part, message) {
    const role = this.#infos.get(part.messageID)?.info.role;
    if (!role || part.type === "file") return;
    this.#streams.delete(part.id);
    this.#infos.get(part.messageID).parts.add(part.id);
    if (part.type === "tool") this.#toolPart(part);
    else if (role === "assistant" && TAIL_KINDS[part.type] && part.time && !part.time.end) {
      this.#keepOrder(part);
      this.#streams.set(part.id, { part: { ...part } });
    } else this.#record(part.messageID, [part], message);
  }

  delta({ partID, field, delta }) {
    const stream = this.#streams.get(partID);
    if (!stream || field !== "text") return;
    const { part, isStored } = stream;
    part.text += delta;
    const parent = this.subagents.get(part.sessionID);
    if (!isStored) this.tell("tail", { id: partID, kind: TAIL_KINDS[part.type], text: delta, parent });
  }

  // Some models end a text only after the tool call that follows it has begun.
  #keepOrder({ messageID }) {
    for (const stream of this.#streams.values()) {
      if (stream.part.messageID !== messageID || stream.isStored || !stream.part.text.trim()) continue;
      this.#record(messageID, [stream.part]);
      stream.isStored = true;
    }
  }

  #toolPart(part) {
    const { status, input, metadata } = part.state;
    const key = `${part.messageID}:${part.callID}`;
    const before = this.#calls.get(key);
    if (!before) this.#keepOrder(part);
    if (part.tool === "task" && metadata?.sessionId) this.subagents.set(metadata.sessionId, part.id);
    const isOpen = status === "pending" || status === "running";
    const output = status === "running" && part.tool === "bash" ? (metadata?.output ?? "") : "";
    if (isOpen) this.#calls.set(key, { id: part.id, name: part.tool, input, status, output });
    else this.#calls.delete(key);
    if (before?.status !== status || part.tool !== "bash") this.#record(part.messageID, [part]);
    if (output && output !== before?.output) {
      const append = Boolean(before && output.startsWith(before.output));
      const text = append ? output.slice(before.output.length) : output;
      const parent = this.subagents.get(part.sessionID);
      this.tell("tail", { id: `${part.id}:output`, kind: "terminal", text, append, parent });
    }
  }

  #record(messageID, parts, message) {
    const { info } = this.#infos.get(messageID);
    const record = { info, parts: parts.map(slim), parent: this.subagents.get(info.sessionID) };
    this.tell("record", { record, message });
  }
}

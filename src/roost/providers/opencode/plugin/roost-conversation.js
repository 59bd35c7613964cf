// The conversation that the TUI shows: its turns, and which of its prompts the model has been given.
import { Chat } from "./roost-chat.js";
import { failureOf } from "./roost-failures.js";
import { Progress } from "./roost-progress.js";

// After an abort or an error OpenCode is "idle" twice, and finishes its reply in between. And a prompt
// that was stored as a turn ended may yet start the next one. This is how long either is waited for.
const SETTLE_MS = 3000;
const UNTITLED = /^New session - \d{4}-/;

const HANDLERS = {
  "session.updated": (it, { info }) => info.id === it.id && it.describe(info),
  "session.status": (it, { sessionID, status }) => sessionID === it.id && it.setStatus(status),
  "session.error": (it, { sessionID, error }) => sessionID === it.id && error && it.fail(error),
  "message.updated": (it, { info }) => it.takeMessage(info),
  "message.part.updated": (it, { part }) => it.takePart(part),
  "message.part.delta": (it, delta) => it.chat.delta(delta),
  "message.removed": (it, { messageID }) => it.forget(messageID),
  "permission.replied": (it, { reply, sessionID }) => reply === "reject" && it.refuse(sessionID),
  "question.rejected": (it, { sessionID }) => it.refuse(sessionID),
};

export const EVENTS = Object.keys(HANDLERS);

export class Conversation {
  /** What OpenCode last said. */
  isBusy = false;
  /** From a prompt until all of its turn has been told. */
  isRunning = false;
  /** Why it waits, while a failed request is to be tried again. */
  label;
  #ending;
  #reply;
  #settling;
  /** Roost's messages that no reply has answered, by OpenCode's id. */
  #sent = new Map();
  /** The parts of each prompt that is stored, but that the model has not been given yet. */
  #held = new Map();

  constructor(link, session) {
    this.link = link;
    this.session = session;
    this.id = session.id;
    this.chat = new Chat(link.tell);
    this.progress = new Progress(this.id);
  }

  get takesSteers() {
    return this.isBusy && this.#ending === undefined;
  }

  has(sessionID) {
    return sessionID === this.id || this.chat.subagents.has(sessionID);
  }

  take(type, properties) {
    const { sessionID = (properties.part ?? properties.info)?.sessionID ?? properties.info?.id } = properties;
    if (this.has(sessionID)) return HANDLERS[type]?.(this, properties);
  }

  /** Tell all of it, from the API. Events that came meanwhile are applied afterwards, and end the same. */
  async catchUp(hasBegun = false) {
    const { link } = this;
    link.tell("session", { id: this.id });
    this.describe(this.session);
    await this.#replay(this.id, new Set());
    this.chat.undo(this.id, this.session.revert?.messageID);
    const statuses = await link.call("session.status", {});
    this.isRunning ||= hasBegun;
    await this.setStatus(statuses[this.id] ?? { type: "idle" });
  }

  async #replay(sessionID, seen) {
    seen.add(sessionID);
    const messages = await this.link.call("session.messages", { sessionID }).catch((error) => {
      if (error.status !== 404) throw error;
      return []; // a subagent's session can be deleted on its own
    });
    for (const { info, parts } of messages) {
      // A reply that its process did not outlive stays open in the record for good, with its calls.
      if (!this.link.busy.has(sessionID)) info.time = { completed: Date.now(), ...info.time };
      this.takeMessage({ ...info, error: undefined }); // its error comes after its parts
      for (const part of parts) this.takePart(part);
      if (info.error) this.takeMessage(info);
      for (const child of this.chat.subagents.keys()) if (!seen.has(child)) await this.#replay(child, seen);
    }
  }

  describe(session) {
    const [was, is] = [this.session.revert?.messageID, session.revert?.messageID];
    if (was !== is && this.chat.knows(is ?? was)) this.chat.undo(this.id, is);
    this.session = session;
    if (!UNTITLED.test(session.title)) this.link.tell("details", { title: session.title });
  }

  takeMessage(info) {
    const isNew = !this.chat.knows(info.id);
    if (info.sessionID === this.id && info.role === "user") {
      if (isNew && this.isRunning) this.#held.set(info.id, []);
    } else if (info.sessionID === this.id && (isNew || info.id === this.#reply?.id)) {
      if (isNew) this.#ending = undefined; // it went on, after a refusal or with a shorter context
      if (this.#held.has(info.parentID)) this.#release(info.parentID);
      if (info.error) this.#ending = failureOf(info.error);
      this.#reply = info;
    }
    this.chat.message(info);
    this.progress.message(info);
  }

  forget(messageID) {
    this.chat.forget(messageID);
    this.progress.forget(messageID);
  }

  /** Delete a prompt and all after it, newest first. OpenCode's own revert would also restore files. */
  async goBack(partID) {
    const { link, id: sessionID } = this;
    const messages = await link.call("session.messages", { sessionID });
    const at = messages.findIndex(({ parts }) => parts.some(({ id }) => id === partID));
    if (at < 0) throw new Error("The agent keeps no record of that command. Choose a message.");
    let earliest;
    try {
      for (const { info } of messages.slice(at).reverse()) {
        await link.call("session.deleteMessage", { sessionID, messageID: info.id });
        earliest = info.id;
      }
    } finally {
      if (earliest) this.chat.undo(sessionID, earliest);
    }
  }

  takePart(part) {
    this.progress.part(part);
    if (this.#held.has(part.messageID)) this.#held.get(part.messageID).push(part);
    else this.chat.part(part, this.#sent.get(part.messageID)?.request);
  }

  /** A bare refusal of an approval ends the turn, but not a subagent's parent's. */
  refuse(sessionID) {
    if (sessionID === this.id && this.isRunning) this.#ending ??= { outcome: "interrupted" };
  }

  expect(messageID, sent) {
    this.#sent.set(messageID, sent);
  }

  begin() {
    if (!this.isRunning) this.#ending = undefined;
    this.isRunning = true;
  }

  async setStatus({ type, message, attempt }) {
    if (!["idle", "busy", "retry"].includes(type)) throw new Error(`the status "${type}" is new`);
    clearTimeout(this.#settling);
    this.isBusy = type !== "idle";
    this.label = type === "retry" ? `Retrying after attempt ${attempt}: ${message}` : undefined;
    if (this.isBusy) this.begin();
    else if (this.isRunning) {
      const isUnfinished =
        (this.#reply && !this.#reply.time.completed) || (this.#sent.size > 0 && !this.#ending);
      if (isUnfinished) this.#settling = this.link.after(SETTLE_MS, () => this.#settle());
      else await this.#settle();
    }
  }

  /** An error outside a turn, such as an unknown model's, is followed by no status. */
  async fail(error) {
    // One that comes before the prompt is stored, as from the user's own plugin, is its refusal.
    const [messageID, sent] = [...this.#sent].find(([id]) => !this.chat.knows(id)) ?? [];
    if (sent && error.name === "UnknownError") {
      this.#sent.delete(messageID);
      this.link.tell("refused", { message: sent.request, reason: failureOf(error).error.split("\n")[0] });
      this.isRunning = this.isBusy;
      return;
    }
    this.#ending = failureOf(error);
    if (!this.isBusy && (this.#reply?.time.completed ?? true)) await this.#settle();
  }

  async interrupt() {
    await this.link.call("session.abort", { sessionID: this.id });
    await this.link.approvals.rejectAll(this);
    if (this.isRunning) this.#ending ??= { outcome: "interrupted" };
  }

  /** The TUI shows another conversation. A prompt that this one has stored stays in it. */
  leave() {
    this.#release();
    this.isRunning = false;
  }

  async #settle() {
    if (this.isBusy || !this.isRunning) return;
    const { link } = this;
    if (this.#ending) await link.approvals.rejectAll(this);
    for (const [messageID, { request, isSteer }] of this.#sent) {
      if (isSteer && this.#held.has(messageID) && (await this.#withdraw(messageID))) {
        link.tell("returned", { message: request });
      }
    }
    this.#release();
    this.#sent.clear();
    link.tell("turn_end", this.#ending ?? { outcome: "completed" });
    this.isRunning = false;
  }

  /** OpenCode would keep a message that its turn never reached, unanswered. It refuses if one has begun. */
  async #withdraw(messageID) {
    try {
      await this.link.call("session.deleteMessage", { sessionID: this.id, messageID });
    } catch {
      return false;
    }
    return this.#held.delete(messageID);
  }

  #release(last) {
    for (const [messageID, parts] of this.#held) {
      this.#held.delete(messageID);
      for (const part of parts) this.takePart(part);
      this.#sent.delete(messageID);
      if (messageID === last) return;
    }
  }
}

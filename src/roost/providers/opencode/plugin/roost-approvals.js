// OpenCode's permission requests and questions, as cards: also those of a conversation that is not shown.

const DENY = { id: "deny", label: "Reject", effect: "deny" };
const REPLIES = { allow: "once", always: "always", deny: "reject" };

function permissionCard({ permission, patterns, always, metadata }, tool) {
  metadata ??= {};
  const diff = typeof metadata.diff === "string" ? metadata.diff : undefined;
  const input = Object.keys(tool?.input ?? {}).length > 0 && JSON.stringify(tool.input, null, 2);
  const text = metadata.command ?? metadata.filepath ?? metadata.url ?? (input || patterns.join("\n"));
  const remember = { id: "always", label: `Allow always: ${always.join(", ")}`, effect: "allow_always" };
  const allow = { id: "allow", label: "Allow once", effect: "allow" };
  return {
    kind: "tool",
    title: tool?.name ?? permission,
    text: String(text),
    description:
      tool && tool.name !== permission ? `${permission}: ${patterns.join(", ")}` : tool?.input?.description,
    diff,
    choices: always.length ? [allow, remember, DENY] : [allow, DENY],
    takes_reason: true,
  };
}

function questionCard({ questions }) {
  return {
    kind: "question",
    title: questions[0]?.header || "question",
    questions: questions.map(({ question, header, options, multiple, custom }) => ({
      text: question,
      header,
      options,
      multiple: Boolean(multiple),
      free_text: custom !== false,
    })),
    choices: [{ ...DENY, label: "Dismiss" }],
  };
}

export class Approvals {
  #open = new Map();

  constructor(link) {
    this.link = link;
  }

  get areOpen() {
    return this.#open.size > 0;
  }

  take(type, properties) {
    if (type.endsWith(".asked")) this.#show(properties);
    else this.#close(properties.requestID);
  }

  /** Make the cards anew, of those that the API lists. */
  async catchUp() {
    const lists = await Promise.all(["permission.list", "question.list"].map((name) => this.link.call(name)));
    for (const id of this.#open.keys()) this.#close(id);
    for (const request of lists.flat()) this.#show(request);
  }

  #show(request) {
    const { conversation, selection, titleOf, tell } = this.link;
    if (selection.approvesAll && !request.questions) return; // the TUI answers at once
    const tool = conversation?.chat.toolOf(request.tool);
    const card = request.questions ? questionCard(request) : permissionCard(request, tool);
    if (!conversation?.has(request.sessionID))
      card.description = `In another conversation: ${titleOf(request.sessionID)}`;
    this.#open.set(request.id, request);
    tell("approval", { id: request.id, call: tool?.id, ...card });
  }

  #close(id) {
    if (this.#open.delete(id)) this.link.tell("approval_closed", { id });
  }

  async answer({ approval: requestID, choice, answers, reason }) {
    const { link } = this;
    const [reply, message] = [REPLIES[choice], reason || undefined];
    try {
      if (!this.#open.has(requestID)) throw Object.assign(new Error(), { status: 404 });
      if (answers) await link.call("question.reply", { requestID, answers });
      else if (this.#open.get(requestID).questions) await link.call("question.reject", { requestID });
      else await link.call("permission.reply", { requestID, reply, message });
    } catch (error) {
      if (error.status !== 404) throw error;
      return { error: "That approval is no longer open." };
    }
  }

  /** An abort leaves them listed and on the screen. */
  async rejectAll(conversation) {
    for (const [approval, { sessionID }] of [...this.#open]) {
      if (!conversation.has(sessionID)) continue;
      await this.answer({ approval, choice: "deny" });
      this.#close(approval);
    }
  }
}

// OpenCode's permission requests and questions, as cards.

const DENY = { id: "deny", label: "Reject", effect: "deny" };
const REPLIES = { allow: "once", always: "always", deny: "reject" };

function permissionCard({ permission, patterns, always, metadata = {} }, tool) {
  const diff = typeof metadata.diff === "string" ? metadata.diff : undefined;
  const input = Object.keys(tool?.input ?? {}).length > 0 && JSON.stringify(tool.input, null, 2);
  const text = metadata.command ?? metadata.filepath ?? metadata.url ?? (input || patterns.join("\n"));
  const remember = { id: "always", label: `Allow always: ${always.join(", ")}`, effect: "allow_always" };
  return {
    kind: "tool",
    title: tool?.name ?? permission,
    text: String(text),
    description:
      tool && tool.name !== permission ? `${permission}: ${patterns.join(", ")}` : tool?.input?.description,
    diff,
    choices: [
      { id: "allow", label: "Allow once", effect: "allow" },
      ...(always.length ? [remember] : []),
      DENY,
    ],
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

  constructor(link, chat) {
    this.link = link;
    this.chat = chat;
  }

  get areOpen() {
    return this.#open.size > 0;
  }

  open(request) {
    const tool = this.chat.toolOf(request.tool);
    this.#open.set(request.id, request);
    const card = request.questions ? questionCard(request) : permissionCard(request, tool);
    this.link.tell("approval", { id: request.id, call: tool?.id, ...card });
  }

  close(id) {
    if (this.#open.delete(id)) this.link.tell("approval_closed", { id });
  }

  /** These, and no others, are open. */
  replace(requests) {
    for (const id of this.#open.keys()) if (!requests.some((request) => request.id === id)) this.close(id);
    for (const request of requests) this.open(request);
  }

  async answer({ approval: requestID, choice, answers, reason }) {
    const { link } = this;
    try {
      if (!this.#open.has(requestID)) throw Object.assign(new Error(), { status: 404 });
      if (answers) await link.call("question.reply", { requestID, answers });
      else if (this.#open.get(requestID).questions) await link.call("question.reject", { requestID });
      else
        await link.call("permission.reply", {
          requestID,
          reply: REPLIES[choice],
          message: reason || undefined,
        });
    } catch (error) {
      if (error.status !== 404) throw error;
      return { error: "That approval is no longer open." };
    }
  }

  /** An abort leaves them listed and on the screen. */
  async rejectAll() {
    for (const approval of [...this.#open.keys()]) {
      await this.answer({ approval, choice: "deny" });
      this.close(approval);
    }
  }
}

// The dialogs that other extensions open, as cards. All extensions share one `ui` object, so its
// functions are wrapped. The dialog stays in the terminal, and the first answer from either side counts.

const CANCEL = { id: "cancel", label: "Cancel", effect: "deny" };
const YES_OR_NO = [
  { id: "yes", label: "Yes", effect: "allow" },
  { id: "no", label: "No", effect: "deny" },
];

// Nothing tells which of a list's options would allow something, so they are a question's, not choices.
const question = (text, fields) => ({
  kind: "question",
  questions: [{ text, ...fields }],
  choices: [CANCEL],
});

/** For each kind of dialog: its card, and what it returns for an answer to that. */
const KINDS = {
  confirm: {
    card: (title, message) => ({
      kind: "dialog",
      text: [...title.split("\n").slice(1), message ?? ""].join("\n"),
      choices: YES_OR_NO,
    }),
    value: ({ choice }) => choice === "yes",
  },
  select: {
    card: (title, labels) =>
      question(title, { options: labels.map((label) => ({ label })), free_text: false }),
    value: ({ answers }) => answers?.[0][0],
  },
  input: {
    card: (title, placeholder) => ({ ...question(title, { optional: true }), description: placeholder }),
    value: ({ answers }) => (answers ? (answers[0][0] ?? "") : undefined),
  },
};

export class Dialogs {
  /** What answers each open dialog, by its card's id. */
  #open = new Map();
  #count = 0;

  constructor(tell) {
    this.tell = tell;
  }

  get areOpen() {
    return this.#open.size > 0;
  }

  watch(ui) {
    for (const kind of Object.keys(KINDS)) {
      const show = ui[kind];
      ui[kind] = (...given) => this.#ask(KINDS[kind], show.bind(ui), ...given);
    }
  }

  answer(request) {
    if (!this.#open.has(request.approval)) return { error: "That dialog is no longer open." };
    this.#open.get(request.approval)(request);
  }

  cancelAll() {
    for (const answer of this.#open.values()) answer({});
  }

  async #ask({ card, value }, show, title, given, options) {
    const id = `dialog-${++this.#count}`;
    const closer = new AbortController();
    const signal = AbortSignal.any([closer.signal, options?.signal].filter(Boolean));
    const shown = show(title, given, { ...options, signal });
    let answered;
    this.#open.set(id, (request) => {
      answered = request;
      closer.abort();
    });
    try {
      const text = String(title).trim();
      this.tell("approval", { id, title: text.split("\n")[0], ...card(text, given) });
      const typed = await shown;
      return answered ? value(answered) : typed;
    } finally {
      this.#open.delete(id);
      this.tell("approval_closed", { id });
    }
  }
}

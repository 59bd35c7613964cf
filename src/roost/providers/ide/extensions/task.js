const SECRET_NAME = /key|token|secret|password|credential|authorization/i;
const SHORTEST_SECRET = 8;
const USERS_OWN = ["task", "user_feedback"];

/** A copy of the panel's task that holds named fields only: the extension's state has API keys in it. */
export function createTask() {
  const secrets = new Set();
  const task = {
    facts: { heard: false },
    messages: [],
    past: [],
    version: -1,
    epoch: 0,

    /** Unchanged messages keep their identity, which is how changes are found. */
    replace(given) {
      task.messages = given.map((message, place) => picked(message, task.messages[place]));
    },

    update(given, { add }) {
      const place = task.messages.findLastIndex(({ ts }) => ts === given.ts);
      if (place < 0) {
        if (add) task.messages.push(picked(given));
      } else if ((given.seq ?? 0) >= task.messages[place].seq) {
        task.messages[place] = picked(given, task.messages[place]);
      }
    },

    remember(history) {
      task.past = history.map(({ id, task, ts }) => ({
        id: String(id),
        text: String(task ?? "").slice(0, 200),
        ts: Number(ts) || 0,
      }));
    },

    /** A provider's error or a command's output may quote a key. */
    learnSecrets(settings) {
      for (const [name, value] of Object.entries(settings ?? {})) {
        if (typeof value === "object") task.learnSecrets(value);
        else if (SECRET_NAME.test(name) && value?.length >= SHORTEST_SECRET) secrets.add(value);
      }
    },

    safe(message) {
      if (USERS_OWN.includes(message.kind)) return message;
      const text = [...secrets].reduce(
        (rest, secret) => rest.replaceAll(secret, "[key hidden]"),
        message.text,
      );
      return { ...message, text };
    },

    stamp() {
      const last = task.messages.at(-1);
      const { id, phase, anchor, running } = task.facts;
      return JSON.stringify([id, phase, anchor, running, last?.ts, last?.partial, last?.answered]);
    },
  };
  return task;
}

function picked({ ts, type, ask, say, text, partial, isAnswered, seq }, earlier) {
  const kind = String(type === "ask" ? ask : say);
  const message = {
    ts: Number(ts) || 0,
    asks: type === "ask",
    kind,
    text: kind === "api_req_started" ? "" : String(text ?? ""),
    partial: !!partial,
    answered: !!isAnswered,
    seq: Number(seq ?? 0),
  };
  return earlier && Object.keys(message).every((name) => earlier[name] === message[name]) ? earlier : message;
}

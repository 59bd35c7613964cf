const SECRET_NAME = /key|token|secret|password|credential|authorization/i;
const SHORTEST_SECRET = 8;
const USERS_OWN = ["task", "user_feedback"];

/** A message of a task, as the extension has it. */
export interface Given {
  ts: number;
  type: string;
  ask?: string;
  say?: string;
  text?: string;
  partial?: boolean;
  isAnswered?: boolean;
  seq?: number;
}
export interface GivenPast {
  id: string;
  task?: string;
  ts?: number;
}

interface Said {
  ts: number;
  asks: boolean;
  kind: string;
  text: string;
  partial: boolean;
  answered: boolean;
  seq: number;
}

/** The daemon's `Task` describes each. */
interface Facts {
  heard: boolean;
  id?: string;
  mode?: string;
  modes?: { id: string; label: string }[];
  queued?: number;
  phase?: string;
  anchor?: number;
  automatic?: boolean;
  confirmed?: number;
  running?: number;
  cut_short: Record<number, "failed" | "interrupted">;
}

export type Verb = "hello" | "start" | "respond" | "cancel" | "mode" | "open";
export type Details = { text?: string; response?: string; mode?: string; id?: string | null };

/** How one extension talks with its panel: the messages for each verb, and what those that it sends mean. */
export interface Dialect<Message> extends Record<Verb, (details: Details, task: Task) => object | object[]> {
  erasesDraft: Verb[];
  /** Whether the message is about the task. */
  hear(task: Task, message: Message): boolean;
}

/** A copy of the panel's task that holds named fields only: the extension's state has API keys in it. */
export class Task {
  readonly facts: Facts = { heard: false, cut_short: {} };
  messages: Said[] = [];
  past: { id: string; text: string; ts: number }[] = [];
  /** These order what the extension sends. */
  version = -1;
  epoch = 0;
  turn = -1;
  /** The extension is changing its mode. It would lose a message that came now. */
  switching?: { mode?: string };
  private readonly secrets = new Set<string>();

  /** Unchanged messages keep their identity, which is how changes are found. */
  replace(given: Given[]) {
    this.messages = given.map((message, place) => picked(message, this.messages[place]));
  }

  update(given: Given, { add }: { add: boolean }) {
    const place = this.messages.findLastIndex(({ ts }) => ts === given.ts);
    const earlier = this.messages[place];
    if (!earlier && add) this.messages.push(picked(given));
    else if (earlier && (given.seq ?? 0) >= earlier.seq) this.messages[place] = picked(given, earlier);
  }

  remember(history: GivenPast[]) {
    this.past = history.map(({ id, task, ts }) => ({
      id: String(id),
      text: String(task ?? "").slice(0, 200),
      ts: Number(ts) || 0,
    }));
  }

  /** A provider's error or a command's output may quote a key. */
  learnSecrets(settings: unknown) {
    for (const [name, value] of Object.entries(settings ?? {})) {
      if (typeof value === "object") this.learnSecrets(value);
      else if (SECRET_NAME.test(name) && typeof value === "string" && value.length >= SHORTEST_SECRET)
        this.secrets.add(value);
    }
  }

  readonly safe = <Message extends { text: string; kind?: string }>(message: Message): Message => {
    if (USERS_OWN.includes(message.kind ?? "")) return message;
    const hide = (text: string, secret: string) => text.replaceAll(secret, "[key hidden]");
    return { ...message, text: [...this.secrets].reduce(hide, message.text) };
  };

  stamp() {
    const last = this.messages.at(-1);
    const { id, phase, anchor, running } = this.facts;
    return JSON.stringify([id, phase, anchor, running, last?.ts, last?.partial, last?.answered]);
  }
}

function picked({ ts, type, ask, say, text, partial, isAnswered, seq }: Given, earlier?: Said): Said {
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
  const names = Object.keys(message) as (keyof Said)[];
  return earlier && names.every((name) => earlier[name] === message[name]) ? earlier : message;
}

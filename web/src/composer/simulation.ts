/** For tests: a daemon, browsers and their tabs, on a network whose every step a seed chooses. */
import { ApiError } from "../api/client";
import { type Shelf, TypedStore } from "../typed/TypedStore";
import { DraftSync, type Saved } from "./DraftSync";
import { Outbox } from "./Outbox";

export const SESSION = "s";

export function seeded(seed: number): (below: number) => number {
  let state = seed * 2654435761;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

export function memoryShelf(): Shelf {
  const stored = new Map<string, string>();
  return {
    keys: () => [...stored.keys()],
    get: (key) => stored.get(key) ?? null,
    set: (key, json) => stored.set(key, json),
    remove: (key) => stored.delete(key),
  };
}

/** A simulated daemon with one session: the rules of `edit_marks` and of the outbox. */
export class Daemon {
  readonly drafts: Saved[] = [{ draft: "", draft_version: 0 }];
  readonly messages = new Map<string, { text: string; status: "queued" | "delivered" | "cancelled" }>();

  get saved(): Saved {
    return this.drafts.at(-1) as Saved;
  }

  get delivered(): string[] {
    return [...this.messages.values()].flatMap(({ text, status }) => (status === "delivered" ? text : []));
  }

  save({ draft, draft_version }: Saved): Saved {
    if (draft_version !== this.saved.draft_version) throw new ApiError("It has changed.", 409);
    this.drafts.push({ draft, draft_version: draft_version + 1 });
    return this.saved;
  }

  post(id: string, text: string): void {
    if (!this.messages.has(id)) this.messages.set(id, { text, status: "queued" });
  }

  withdraw(id: string): void {
    if (this.messages.get(id)?.status === "delivered") throw new ApiError("Too late.", 409);
    this.messages.set(id, { text: "", status: "cancelled" });
  }

  deliver(): void {
    for (const message of this.messages.values())
      if (message.status === "queued") message.status = "delivered";
  }
}

interface Flight {
  /** Reach the daemon or, having done so, the tab. */
  advance(): void;
  /** The tab stops waiting. A request may reach the daemon all the same. */
  giveUp(): void;
}

export class Network {
  readonly flights: Flight[] = [];

  request<T>(handle: () => T, isWanted: () => boolean): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = () => isWanted() && reject(new ApiError("No answer.", 0));
      const answer = (settle: () => void) =>
        this.flights.push({ advance: () => isWanted() && settle(), giveUp });
      const advance = () => {
        try {
          const value = handle();
          answer(() => resolve(value));
        } catch (error) {
          answer(() => reject(error));
        }
      };
      this.flights.push({ advance, giveUp });
    });
  }

  async drain(): Promise<void> {
    for (await settled(); this.flights.length; await settled()) this.flights.shift()?.advance();
  }
}

/** Lets every promise that can go on do so. */
export async function settled(): Promise<void> {
  for (let turn = 0; turn < 12; turn++) await null;
}

export class Tab {
  readonly drafts: DraftSync;
  readonly outbox: Outbox;
  readonly store: TypedStore;
  readonly told: unknown[] = [];
  isOpen = true;
  /** The version of the draft that its socket has reached. */
  private heard: number;

  constructor(
    readonly shelf: Shelf,
    private readonly daemon: Daemon,
    network: Network,
  ) {
    const ask = <T>(handle: () => T) => network.request(handle, () => this.isOpen);
    const tell = (news: unknown) => this.told.push(news);
    this.heard = daemon.saved.draft_version;
    this.store = new TypedStore(shelf);
    this.drafts = new DraftSync(this.store, {
      heard: () => daemon.drafts[this.heard] as Saved,
      fetch: () => ask(() => daemon.saved),
      save: (_, edit) => ask(() => daemon.save(edit)),
      tell,
    });
    this.outbox = new Outbox(this.store, {
      post: ({ id, text }) => ask(() => daemon.post(id, text)),
      withdraw: ({ id }) => ask(() => daemon.withdraw(id)),
      giveBack: ({ text }) => this.drafts.giveBack(SESSION, text),
      tell,
    });
  }

  get text(): string {
    return this.drafts.text(SESSION);
  }

  type(word: string): void {
    this.drafts.set(SESSION, `${this.text}${word}`);
  }

  send(id: string): void {
    this.outbox.add({ id, session: SESSION, text: this.text, now: false, attachments: [] });
    this.drafts.set(SESSION, "");
  }

  /** Take up to this many events from the socket. */
  hear(events = Number.POSITIVE_INFINITY): void {
    this.heard = Math.min(this.heard + events, this.daemon.saved.draft_version);
    this.drafts.settle(SESSION);
  }

  sync(): void {
    this.drafts.save(SESSION);
    this.outbox.flush();
  }
}

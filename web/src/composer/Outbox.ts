import type { ApiError } from "../api/client";
import type { Attachment } from "../api/types";
import type { TypedStore } from "../typed/TypedStore";

/** A message that the daemon has not acknowledged. */
export interface Outgoing {
  id: string;
  session: string;
  text: string;
  now: boolean;
  attachments: Attachment[];
  /** When it is to be sent, in seconds since the epoch. */
  at?: number;
  place: number;
  /** How often it was posted, by any tab. Once it has been, only the daemon knows whether it arrived. */
  tries: number;
  /** The user wants it back, and the daemon is yet to say whether that is too late. */
  isRecalled?: boolean;
  /** It has nowhere to go, not even back: its session is gone, or on a machine too old to withdraw it. */
  stranded?: boolean;
}

export type Written = Omit<Outgoing, "place" | "tries">;

interface OutboxLink {
  post(message: Outgoing): Promise<unknown>;
  /** Makes sure that no agent gets it, even if it is still on its way. Refused with 409 if that is too late. */
  withdraw(message: Outgoing): Promise<unknown>;
  giveBack(message: Outgoing): void;
  tell(news: "arrived" | ApiError): void;
}

const PREFIX = "outgoing/";

export function outgoingIn(values: Record<string, unknown>): Outgoing[] {
  const messages = Object.keys(values).flatMap(
    (key) => (key.startsWith(PREFIX) && (values[key] as Outgoing)) || [],
  );
  return messages.sort((a, b) => a.place - b.place);
}

/** Hands messages to the daemon in order. Any tab may do so: the daemon takes each id only once. */
export class Outbox {
  private readonly flushing = new Set<string>();

  constructor(
    private readonly store: TypedStore,
    private readonly link: OutboxLink,
  ) {}

  add(message: Written, tries = 0): void {
    this.put({ ...message, tries, place: (this.all().at(-1)?.place ?? 0) + 1 });
  }

  /** Takes a message back: at once if it was never posted, and else when the daemon agrees. */
  async takeBack(id: string): Promise<void> {
    const message = this.get(id);
    if (!message?.tries) return this.giveBack(id);
    this.put({ ...message, isRecalled: true });
    await this.withdraw(message);
  }

  /** Forgets a message that the daemon now has. */
  acknowledge(id: string): void {
    if (this.get(id)?.isRecalled !== true) this.discard(id);
  }

  discard(id: string): void {
    if (this.get(id)) this.store.remove(PREFIX + id);
  }

  /** Posts the waiting messages. A session that does not answer holds up no other. */
  async flush(): Promise<void> {
    await Promise.all(this.all().map(({ session }) => this.flushSession(session)));
  }

  private async flushSession(session: string): Promise<void> {
    if (this.flushing.has(session)) return;
    this.flushing.add(session);
    const next = () => this.all().find((message) => message.session === session && !message.stranded);
    for (let message = next(); message; message = next()) {
      if (!(await (message.isRecalled ? this.withdraw(message) : this.post(message)))) break;
    }
    this.flushing.delete(session);
  }

  /** Posts a message. Resolves, as `withdraw` does, to whether the daemon gave a clear answer. */
  private async post(message: Outgoing): Promise<boolean> {
    this.put({ ...message, tries: message.tries + 1 });
    const error = await failureOf(this.link.post(message));
    const now = this.get(message.id);
    if (!error) this.acknowledge(message.id);
    else if (error.isSilence) return false;
    else if (error.status === 404) this.strand(message.id);
    else if (now) {
      this.link.tell(error);
      // This try was refused, but another may have arrived; and a fault may come after the message is stored.
      if (now.tries > 1 || error.status === 500) await this.takeBack(message.id);
      else this.giveBack(message.id);
    }
    return true;
  }

  private async withdraw(message: Outgoing): Promise<boolean> {
    const error = await failureOf(this.link.withdraw(message));
    if (!error) this.giveBack(message.id);
    else if (error.status === 404) this.strand(message.id);
    else if (error.status !== 409) return false;
    else if (this.get(message.id)) {
      this.discard(message.id);
      this.link.tell("arrived");
    }
    return true;
  }

  private giveBack(id: string): void {
    const message = this.get(id);
    if (message) this.link.giveBack(message);
    this.discard(id);
  }

  private strand(id: string): void {
    const message = this.get(id);
    if (message) this.put({ ...message, stranded: true });
  }

  private all(): Outgoing[] {
    return outgoingIn(Object.fromEntries(this.store.keys(PREFIX).map((key) => [key, this.store.get(key)])));
  }

  private get(id: string): Outgoing | undefined {
    return this.store.get(PREFIX + id);
  }

  private put(message: Outgoing): void {
    this.store.set(PREFIX + message.id, message);
  }
}

const failureOf = (request: Promise<unknown>) =>
  request.then(
    () => undefined,
    (error: ApiError) => error,
  );

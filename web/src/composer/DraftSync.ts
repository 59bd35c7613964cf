import { ApiError } from "../api/client";
import type { Marks } from "../api/types";
import type { TypedStore } from "../typed/TypedStore";
import { inFront, mergeDrafts } from "./merge";

export type Saved = Pick<Marks, "draft" | "draft_version">;

/** A draft as this browser has it, until the daemon's events show it. */
export interface LocalDraft {
  text: string;
  /** The daemon's draft on top of which it was typed. */
  base: Saved;
  /** The text of a save that got no answer. It is repeated until it gets one, so at most one is in doubt. */
  sent?: string;
  /** The daemon has confirmed it, as `base`. */
  isSaved?: boolean;
}

interface DraftLink {
  /** The daemon's draft as this tab last heard of it. */
  heard(session: string): Saved;
  fetch(session: string): Promise<Saved>;
  /** Refused with 409 unless the daemon's draft still has this version. */
  save(session: string, edit: Saved): Promise<Saved>;
  tell(news: "merged" | ApiError): void;
}

export const draftKey = (session: string) => `draft/${session}`;

export function shownDraft(local: LocalDraft | undefined, heard: Saved): string {
  return local && !isSuperseded(local, heard) ? local.text : heard.draft;
}

const isSuperseded = ({ isSaved, base }: LocalDraft, heard: Saved) =>
  !!isSaved && heard.draft_version >= base.draft_version;

/**
 * Brings this browser's drafts to the daemon. A save names the version that it replaces, so a late one is
 * refused; if another device wrote meanwhile, both texts are kept.
 */
export class DraftSync {
  private readonly saving = new Set<string>();
  /** Texts that the daemon will never take, such as one that is too long. */
  private readonly refused = new Map<string, string>();

  constructor(
    private readonly store: TypedStore,
    private readonly link: DraftLink,
  ) {}

  text(session: string): string {
    return shownDraft(this.local(session), this.link.heard(session));
  }

  set(session: string, text: string): void {
    const local = this.local(session);
    const heard = this.link.heard(session);
    const { base, sent } = local && !isSuperseded(local, heard) ? local : { base: heard, sent: undefined };
    this.put(session, { text, base, sent });
  }

  giveBack(session: string, text: string): void {
    this.set(session, inFront(text, this.text(session)));
  }

  /** The sessions whose drafts this browser holds. */
  sessions(): string[] {
    return this.store.keys(draftKey("")).map((key) => key.slice(draftKey("").length));
  }

  /** Drops the copy that the daemon's events have overtaken. After a snapshot, versions may have begun anew. */
  settle(session: string, isSnapshot = false): void {
    const local = this.local(session);
    if (local?.isSaved && (isSnapshot || isSuperseded(local, this.link.heard(session))))
      this.store.remove(draftKey(session));
  }

  /** Saves a session's draft, until the daemon has the text or does not answer. */
  async save(session: string): Promise<void> {
    if (this.saving.has(session)) return;
    this.saving.add(session);
    while (await this.saveOnce(session));
    this.saving.delete(session);
    this.settle(session);
  }

  /** Tries one save, and resolves to whether to go on. */
  private async saveOnce(session: string): Promise<boolean> {
    const before = this.local(session);
    if (!before || before.isSaved || this.refused.get(session) === before.text) return false;
    const { base, sent = before.text } = before;
    this.put(session, { ...before, sent });
    const answer = await this.link
      .save(session, { draft: sent, draft_version: base.draft_version })
      .catch((error) => (error.status === 409 ? this.link.fetch(session) : Promise.reject(error)))
      .catch((error: ApiError) => error);

    const now = this.local(session);
    if (now?.sent !== sent || now.base.draft_version !== base.draft_version) return false; // another tab's by now
    if (answer instanceof ApiError) return this.takeRefusal(session, now, answer);
    const text = mergeDrafts(now.text, answer.draft, [base.draft, sent]);
    this.put(session, { text, base: answer, isSaved: text === answer.draft });
    if (text !== now.text && text !== answer.draft) this.link.tell("merged");
    return true;
  }

  private takeRefusal(session: string, { sent = "", ...local }: LocalDraft, error: ApiError): boolean {
    if (error.status === 404) this.store.remove(draftKey(session));
    if (error.status !== 400 && error.status !== 413) return false;
    if (!this.refused.has(session)) this.link.tell(error);
    this.refused.set(session, sent);
    this.put(session, local);
    return true;
  }

  private local(session: string): LocalDraft | undefined {
    return this.store.get(draftKey(session));
  }

  private put(session: string, { base: { draft, draft_version }, ...local }: LocalDraft): void {
    this.store.set(draftKey(session), { ...local, base: { draft, draft_version } });
  }
}

/** Takes over what an earlier release left in this tab's session storage, for a tab reloaded across the upgrade. */
import type { Attachment } from "../api/types";
import { unlessRefused } from "../typed/TypedStore";
import { restoreAttachments } from "./attachments";
import { giveBack } from "./drafts";
import type { Written } from "./Outbox";
import { outbox } from "./sending";

function take<T>(name: string): T | undefined {
  return unlessRefused(() => {
    const stored = JSON.parse(sessionStorage.getItem(name) ?? "{}");
    sessionStorage.removeItem(name);
    return stored.state;
  });
}

export function takeOverEarlierText(): void {
  for (const message of take<{ messages: Written[] }>("roost.outgoing")?.messages ?? [])
    outbox.add(message, 1);
  for (const [id, text] of Object.entries(take<Record<string, string>>("roost.drafts") ?? {}))
    giveBack(id, text);
  for (const [id, files] of Object.entries(take<Record<string, Attachment[]>>("roost.attached") ?? {}))
    restoreAttachments(id, files);
}

import { create } from "zustand";
import { api } from "../api/client";
import type { Attachment } from "../api/types";
import { NONE } from "../state/store";
import { typed, useStored } from "../typed/store";
import { attempt } from "../ui/toast";

const keyOf = (session: string) => `attached/${session}`;

/** Uploaded files that wait for their message. */
export const useAttached = (session: string) => useStored<Attachment[]>(keyOf(session)) ?? NONE;

/** How many uploads are under way, by session. */
export const useUploads = create<Record<string, number>>(() => ({}));

export async function attach(session: string, files: File[]): Promise<void> {
  const count = (change: number) =>
    useUploads.setState((uploads) => ({ [session]: (uploads[session] ?? 0) + change }));
  count(files.length);
  for (const file of files) {
    const upload = api.post("sessions/{id}/attachments", {
      path: { id: session },
      query: { name: file.name },
      file,
    });
    await attempt(upload.then((attachment) => restoreAttachments(session, [attachment])));
    count(-1);
  }
}

export function restoreAttachments(session: string, attachments: Attachment[]): void {
  const held = typed.get<Attachment[]>(keyOf(session)) ?? [];
  setAttached(session, [
    ...held,
    ...attachments.filter(({ path }) => !held.some((file) => file.path === path)),
  ]);
}

export function setAttached(session: string, attachments: Attachment[]): void {
  if (attachments.length) typed.set(keyOf(session), attachments);
  else typed.remove(keyOf(session));
}

import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { api } from "../api/client";
import type { Attachment } from "../api/types";
import { attempt } from "../ui/toast";

/** Uploaded files that wait for their message, by session. */
export const useAttached = create<Record<string, Attachment[]>>()(
  persist(() => ({}), { name: "roost.attached", storage: createJSONStorage(() => sessionStorage) }),
);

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
  useAttached.setState((attached) => ({ [session]: [...(attached[session] ?? []), ...attachments] }));
}

export function setAttached(session: string, attachments: Attachment[]): void {
  useAttached.setState({ [session]: attachments });
}

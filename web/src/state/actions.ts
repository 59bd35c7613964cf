/** Requests that several views make. Each shows its own failure, and resolves to whether it worked. */
import { api } from "../api/client";
import type { Schema, Session, Settings } from "../api/types";
import { attempt } from "../ui/toast";

export const interrupt = (id: string) => attempt(api.post("sessions/{id}/interrupt", { path: { id } }));
export const stop = (id: string) => attempt(api.post("sessions/{id}/stop", { path: { id } }));
export const resume = (id: string, skip?: true) =>
  attempt(
    api.post("sessions/{id}/resume", { path: { id }, body: { skip } }).catch(async (error) => {
      if (error.status !== 409) throw error;
      await (await import("../landing/discarding")).offerRestore(id, error, skip);
    }),
  );
export const resumeQueue = (id: string, skip?: true) =>
  attempt(api.post("sessions/{id}/queue/resume", { path: { id }, query: { skip } }));
/**
 * Resumes a session or its queue. The daemon first has an unfinished turn continued, once, unless it is to
 * `skip` that.
 */
export const carryOn = ({ id, state }: Session, skip?: true) =>
  (state === "ended" ? resume : resumeQueue)(id, skip);

export const continueAtReset = (id: string) =>
  attempt(api.put("sessions/{id}/continuation", { path: { id } }));
export const cancelContinuation = (id: string) =>
  attempt(api.delete("sessions/{id}/continuation", { path: { id } }));

export const editSession = (id: string, edit: Schema<"SessionEdit">) =>
  attempt(api.patch("sessions/{id}", { path: { id }, body: edit }));

export const mark = (id: string, edit: Schema<"MarksEdit">) =>
  attempt(api.patch("sessions/{id}/marks", { path: { id }, body: edit }));

export const editWorkspace = (edit: Schema<"WorkspaceEdit">) =>
  attempt(api.patch("workspace", { body: edit }));

export const editSettings = (settings: Partial<Settings>) => editWorkspace({ settings });

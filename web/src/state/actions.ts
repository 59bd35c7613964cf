/** Requests that several views make. Each shows its own failure, and resolves to whether it worked. */
import { api, sessionPath } from "../api/client";
import type { Schema, Session, Settings } from "../api/types";
import { go, sessionUrl } from "../app/location";
import { attempt } from "../ui/toast";

export const interrupt = (id: string) => attempt(api.post(sessionPath(id, "interrupt")));
export const stop = (id: string) => attempt(api.post(sessionPath(id, "stop")));
export const resume = (id: string) => attempt(api.post(sessionPath(id, "resume")));
export const resumeQueue = (id: string) => attempt(api.post(sessionPath(id, "queue", "resume")));

export const fork = (id: string) =>
  attempt(api.post<Session>(sessionPath(id, "fork")).then((forked) => go(sessionUrl(forked.id))));

export const editSession = (id: string, edit: Schema<"SessionEdit">) =>
  attempt(api.patch(sessionPath(id), edit));

export const mark = (id: string, edit: Schema<"MarksEdit">) =>
  attempt(api.patch(sessionPath(id, "marks"), edit));

export const editWorkspace = (edit: Schema<"WorkspaceEdit">) => attempt(api.patch("workspace", edit));

export const editSettings = (settings: Partial<Settings>) => editWorkspace({ settings });

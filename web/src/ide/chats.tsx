import { History, MessageSquarePlus } from "lucide-react";
import { lazy } from "react";
import { api, sessionPath } from "../api/client";
import type { Session } from "../api/types";
import { go, sessionUrl } from "../app/location";
import { can, isLive } from "../state/selectors";
import { openDialog } from "../ui/Dialog";
import type { Command } from "../ui/Menu";
import { attempt } from "../ui/toast";

const PastChats = lazy(() => import("./PastChats"));

/** A past chat of the session's window, or a new one. The IDE goes on showing what it shows. */
export const openChat = (id: string, native_id: string | null = null) =>
  attempt(
    api.post<Session>(sessionPath(id, "chats"), { native_id }).then((opened) => go(sessionUrl(opened.id))),
  );

export function chatCommands(session: Session): Command[] {
  if (!can(session, "chats") || !isLive(session)) return [];
  return [
    { title: "New chat in this window", icon: MessageSquarePlus, run: () => openChat(session.id) },
    { title: "Past chats…", icon: History, run: () => openDialog(<PastChats session={session} />) },
  ];
}

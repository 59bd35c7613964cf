import { t } from "@lingui/core/macro";
import { History, MessageSquarePlus } from "lucide-react";
import type { Session } from "../api/types";
import { can, isLive } from "../state/selectors";
import { openDialog } from "../ui/Dialog";
import type { Command } from "../ui/Menu";
import { openChat } from "./openChat";
import PastChats from "./PastChats";

export function chatCommands(session: Session): Command[] {
  if (!can(session, "chats") || !isLive(session)) return [];
  return [
    { title: t`New chat in this window`, icon: MessageSquarePlus, run: () => openChat(session.id) },
    { title: t`Past chats…`, icon: History, run: () => openDialog(<PastChats session={session} />) },
  ];
}

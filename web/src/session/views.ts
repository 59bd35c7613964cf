import { AppWindow, FileDiff, type LucideIcon, MessageSquare, Monitor, SquareTerminal } from "lucide-react";
import type { Session } from "../api/types";
import { can, isPlainProgram } from "../state/selectors";

export interface ViewProps {
  session: Session;
  /** This is the pane in the address bar, which may take the keyboard. */
  active: boolean;
}

export interface View {
  id: "chat" | "terminal" | "screen" | "remote" | "changes";
  title: string;
  icon: LucideIcon;
  available: (session: Session) => boolean;
}

/** The ways to look at a session. Approval cards show under each. */
export const views: View[] = [
  { id: "chat", title: "Chat", icon: MessageSquare, available: () => true },
  {
    id: "terminal",
    title: "Terminal",
    icon: SquareTerminal,
    available: (session) => can(session, "terminal") && (!session.archived || isPlainProgram(session)),
  },
  {
    id: "screen",
    title: "Screen",
    icon: Monitor,
    available: (session) => can(session, "screen") && !can(session, "terminal") && !session.archived,
  },
  {
    id: "remote",
    title: "Remote view",
    icon: AppWindow,
    available: (session) => can(session, "remote_view"),
  },
  {
    id: "changes",
    title: "Changes",
    icon: FileDiff,
    available: (session) => !!session.cwd,
  },
];

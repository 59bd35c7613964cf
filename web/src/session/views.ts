import { AppWindow, FileDiff, type LucideIcon, MessageSquare, Monitor, SquareTerminal } from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { Session } from "../api/types";
import { ChatView } from "../chat/ChatView";
import { can, isPlainProgram } from "../state/selectors";

export interface ViewProps {
  session: Session;
  /** This is the pane in the address bar, which may take the keyboard. */
  active: boolean;
}

export interface View {
  id: string;
  title: string;
  icon: LucideIcon;
  available: (session: Session) => boolean;
  component: ComponentType<ViewProps>;
}

/** The ways to look at a session. Approval cards show under each. */
export const views: View[] = [
  { id: "chat", title: "Chat", icon: MessageSquare, available: () => true, component: ChatView },
  {
    id: "terminal",
    title: "Terminal",
    icon: SquareTerminal,
    available: (session) => can(session, "terminal") && (!session.archived || isPlainProgram(session)),
    component: lazy(() => import("../terminal/TerminalView")),
  },
  {
    id: "screen",
    title: "Screen",
    icon: Monitor,
    available: (session) => can(session, "screen") && !can(session, "terminal") && !session.archived,
    component: lazy(() => import("../terminal/ScreenView")),
  },
  {
    id: "remote",
    title: "Remote view",
    icon: AppWindow,
    available: (session) => can(session, "remote_view"),
    component: lazy(() => import("../remote/RemoteView")),
  },
  {
    id: "changes",
    title: "Changes",
    icon: FileDiff,
    available: (session) => !!session.cwd,
    component: lazy(() => import("../changes/ChangesView")),
  },
];

import { t } from "@lingui/core/macro";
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
  /** The palette's command for it. */
  show: string;
  icon: LucideIcon;
  available: (session: Session) => boolean;
}

/** The ways to look at a session. Approval cards show under each. */
export const views = (): View[] => [
  { id: "chat", title: t`Chat`, show: t`Show chat`, icon: MessageSquare, available: () => true },
  {
    id: "terminal",
    title: t`Terminal`,
    show: t`Show terminal`,
    icon: SquareTerminal,
    available: (session) => can(session, "terminal") && (!session.archived || isPlainProgram(session)),
  },
  {
    id: "screen",
    title: t`Screen`,
    show: t`Show screen`,
    icon: Monitor,
    available: (session) => can(session, "screen") && !can(session, "terminal") && !session.archived,
  },
  {
    id: "remote",
    title: t`Remote view`,
    show: t`Show remote view`,
    icon: AppWindow,
    available: (session) => can(session, "remote_view"),
  },
  {
    id: "changes",
    title: t`Changes`,
    show: t`Show changes`,
    icon: FileDiff,
    available: (session) => !!session.cwd,
  },
];

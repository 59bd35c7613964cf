import type { ComponentType } from "react";
import type { Session } from "../api/types";
import { CompareLink } from "../compare/CompareLink";
import { ReconnectButton } from "../sync/SyncStatus";
import { Bell } from "./Bell";
import { SessionInfo } from "./SessionInfo";

/** The controls at the end of a session's header, before its menu. */
export const headerActions: ComponentType<{ session: Session }>[] = [
  ReconnectButton,
  CompareLink,
  Bell,
  SessionInfo,
];

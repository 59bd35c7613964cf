import type { ComponentType } from "react";
import type { Session } from "../api/types";
import { ReconnectButton } from "../sync/SyncStatus";
import { Bell } from "./Bell";
import { SessionInfo } from "./SessionInfo";

/** The controls at the end of a session's header, before its menu. */
export const headerActions: ComponentType<{ session: Session }>[] = [ReconnectButton, Bell, SessionInfo];

import type { ComponentType } from "react";
import { InboxPage } from "../inbox/InboxPage";
import { OverviewPage } from "../overview/OverviewPage";
// Lists and cards share these styles with the session's page.
import "../session/session.css";
import "../chat/chat.css";
import { onDemand } from "../ui/onDemand";
import { Home } from "./Home";
import { currentSessionId } from "./location";

const SessionPage = onDemand(() => import("../session/SessionPage"));

/**
 * Fetches the session page's code at the user's first move, so that neither the first screen nor a click
 * waits for it.
 */
export function preloadSessionPage(): void {
  if (currentSessionId()) SessionPage.preload();
  for (const move of ["pointermove", "pointerdown", "keydown"])
    addEventListener(move, SessionPage.preload, { once: true, capture: true });
}

export const routes: { path: string; page: ComponentType; isLong?: boolean }[] = [
  { path: "/", page: Home, isLong: true },
  { path: "/overview", page: OverviewPage, isLong: true },
  { path: "/inbox", page: InboxPage, isLong: true },
  { path: "/s/:id", page: SessionPage },
  { path: "/compare/:id", page: onDemand(() => import("../compare/ComparePage")) },
  { path: "/history", page: onDemand(() => import("../history/HistoryPage")) },
  { path: "/usage", page: onDemand(() => import("../usage/UsagePage")) },
  { path: "/machines", page: onDemand(() => import("../machines/MachinesPage")) },
  { path: "/settings", page: onDemand(() => import("../settings/SettingsPage")) },
];

import { type ComponentType, lazy } from "react";
import { InboxPage } from "../inbox/InboxPage";
import { OverviewPage } from "../overview/OverviewPage";
import { SessionPage } from "../session/SessionPage";
import { Home } from "./Home";

export const routes: { path: string; page: ComponentType }[] = [
  { path: "/", page: Home },
  { path: "/overview", page: OverviewPage },
  { path: "/inbox", page: InboxPage },
  { path: "/s/:id", page: SessionPage },
  { path: "/history", page: lazy(() => import("../history/HistoryPage")) },
  { path: "/machines", page: lazy(() => import("../machines/MachinesPage")) },
  { path: "/settings", page: lazy(() => import("../settings/SettingsPage")) },
];

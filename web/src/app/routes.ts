import type { ComponentType } from "react";
import { InboxPage } from "../inbox/InboxPage";
import { OverviewPage } from "../overview/OverviewPage";
import { SessionPage } from "../session/SessionPage";
import { onDemand } from "../ui/onDemand";
import { Home } from "./Home";

export const routes: { path: string; page: ComponentType }[] = [
  { path: "/", page: Home },
  { path: "/overview", page: OverviewPage },
  { path: "/inbox", page: InboxPage },
  { path: "/s/:id", page: SessionPage },
  { path: "/history", page: onDemand(() => import("../history/HistoryPage")) },
  { path: "/machines", page: onDemand(() => import("../machines/MachinesPage")) },
  { path: "/settings", page: onDemand(() => import("../settings/SettingsPage")) },
];

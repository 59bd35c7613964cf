import { t } from "@lingui/core/macro";
import { ChartColumn, History, Inbox, LayoutList, type LucideIcon, Server, Settings } from "lucide-react";
import type { State } from "../state/store";

export interface Destination {
  path: string;
  title: string;
  icon: LucideIcon;
  keys: string[];
  count?: (state: State) => number;
}

/** The app's pages. Each gets a link in the sidebar, a palette command and a shortcut. */
export const navigation = (): Destination[] => [
  { path: "/inbox", title: t`Inbox`, icon: Inbox, keys: ["g i"], count: (state) => state.inbox.length },
  { path: "/overview", title: t`Overview`, icon: LayoutList, keys: ["g o"] },
  { path: "/history", title: t`History`, icon: History, keys: ["g h"] },
  { path: "/usage", title: t`Usage`, icon: ChartColumn, keys: ["g u"] },
  { path: "/machines", title: t`Machines`, icon: Server, keys: ["g m"] },
  { path: "/settings", title: t`Settings`, icon: Settings, keys: ["g s"] },
];

import type { ComponentType } from "react";
import { Devices } from "../devices/Devices";
import { Ides } from "../ide/Ides";
import { NotificationSettings } from "../notifications/NotificationSettings";
import { Agents } from "./Agents";
import { General } from "./General";
import { Presets } from "./Presets";

/** Each is shown in a card under its title. */
export const sections: { title: string; component: ComponentType }[] = [
  { title: "General", component: General },
  { title: "Notifications", component: NotificationSettings },
  { title: "Devices", component: Devices },
  { title: "Launch presets", component: Presets },
  { title: "IDEs", component: Ides },
  { title: "Agents", component: Agents },
];

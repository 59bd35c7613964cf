import { t } from "@lingui/core/macro";
import type { ComponentType } from "react";
import { Devices } from "../devices/Devices";
import { Ides } from "../ide/Ides";
import { NotificationSettings } from "../notifications/NotificationSettings";
import { Agents } from "./Agents";
import { General } from "./General";
import { Presets } from "./Presets";
import { Unattended } from "./Unattended";

/** The sections of the settings page. Each is shown in a card under its title. */
export const sections = (): { title: string; component: ComponentType }[] => [
  { title: t`General`, component: General },
  { title: t`While you are away`, component: Unattended },
  { title: t`Notifications`, component: NotificationSettings },
  { title: t`Devices`, component: Devices },
  { title: t`Launch presets`, component: Presets },
  { title: t`IDEs`, component: Ides },
  { title: t`Agents`, component: Agents },
];

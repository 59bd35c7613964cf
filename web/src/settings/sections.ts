import type { ComponentType } from "react";
import { Agents } from "./Agents";
import { General } from "./General";
import { Presets } from "./Presets";

/** Each is shown in a card under its title. */
export const sections: { title: string; component: ComponentType }[] = [
  { title: "General", component: General },
  { title: "Launch presets", component: Presets },
  { title: "Agents", component: Agents },
];

import type { Preset } from "../api/types";
import { openDialog } from "../ui/Dialog";
import { onDemand } from "../ui/onDemand";

const LaunchForm = onDemand(() => import("./LaunchForm"));

// Fetched at the user's first move, so that what is typed right after its shortcut reaches the form.
for (const move of ["pointermove", "pointerdown", "keydown"])
  addEventListener(move, LaunchForm.preload, { once: true, capture: true });

export function openLauncher(start: Partial<Preset> = {}): void {
  openDialog(<LaunchForm start={start} />);
}

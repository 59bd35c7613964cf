/** The parts about a turn that was cut short. Most visits need none, so they load on demand. */
import { extra, extraDialog } from "../ui/extras";

export const CarryOn = extra(() => import("./CarryOn"));
export const Outlook = extra(() => import("./Outlook"));
export const AutoContinueDialog = extraDialog(() => import("./AutoContinueDialog"));

import { extraDialog } from "../ui/extras";

export const TimeDialog = extraDialog(() => import("./TimeDialog"));

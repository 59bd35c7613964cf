import type { Item, Session } from "../api/types";
import { openDialog } from "../ui/Dialog";
import { extraDialog } from "../ui/extras";

const ForkDialog = extraDialog(() => import("./ForkDialog"));

/** Offer to fork a session: all of it, or what came before one of the user's messages. */
export const openFork = (session: Session, at?: Item) => openDialog(<ForkDialog session={session} at={at} />);

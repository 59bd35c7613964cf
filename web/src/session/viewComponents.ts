import type { ComponentType } from "react";
import { ChatView } from "../chat/ChatView";
import { onDemand } from "../ui/onDemand";
import type { View, ViewProps } from "./views";

/** What draws each view. It is apart from the list of views, which these components read. */
export const viewComponents: Record<View["id"], ComponentType<ViewProps>> = {
  chat: ChatView,
  terminal: onDemand(() => import("../terminal/TerminalView")),
  screen: onDemand(() => import("../terminal/ScreenView")),
  remote: onDemand(() => import("../remote/RemoteView")),
  changes: onDemand(() => import("../changes/ChangesView")),
};

import { type ComponentType, lazy } from "react";
import { ChatView } from "../chat/ChatView";
import type { View, ViewProps } from "./views";

/** What draws each view. It is apart from the list of views, which these components read. */
export const viewComponents: Record<View["id"], ComponentType<ViewProps>> = {
  chat: ChatView,
  terminal: lazy(() => import("../terminal/TerminalView")),
  screen: lazy(() => import("../terminal/ScreenView")),
  remote: lazy(() => import("../remote/RemoteView")),
  changes: lazy(() => import("../changes/ChangesView")),
};

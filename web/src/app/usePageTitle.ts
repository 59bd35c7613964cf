import { useEffect } from "react";
import { useLocation } from "wouter";
import { titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { currentSessionId } from "./location";
import { navigation } from "./navigation";

/** Keeps the inbox's count in the title, the icon and the installed app's badge. */
export function usePageTitle(): void {
  const [path] = useLocation();
  const count = useStore((state) => state.inbox.length);
  const place = useStore((state) => {
    const session = state.sessions[currentSessionId() ?? ""];
    return session ? titleOf(session) : navigation().find((page) => page.path === path)?.title;
  });

  useEffect(() => {
    document.title = `${count ? `(${count}) ` : ""}${place ? `${place} · ` : ""}Roost`;
  }, [count, place]);

  useEffect(() => {
    document.querySelector("link[rel=icon]")?.setAttribute("href", count ? "icon-attention.svg" : "icon.svg");
    navigator.setAppBadge?.(count).catch(() => {}); // refused unless installed
  }, [count]);
}

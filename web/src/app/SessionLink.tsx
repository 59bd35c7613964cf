import type { ComponentProps, MouseEvent } from "react";
import { BASE, go, sessionUrl } from "./location";

/** A link to a session, for long lists. The router's own is drawn again at each change of address. */
export function SessionLink({ session, ...rest }: { session: string } & ComponentProps<"a">) {
  function follow(event: MouseEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    event.preventDefault();
    go(sessionUrl(session));
  }
  return <a href={BASE + sessionUrl(session)} onClick={follow} {...rest} />;
}

import { t } from "@lingui/core/macro";

import { SearchX } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { Link, useParams, useSearchParams } from "wouter";
import { useShallow } from "zustand/shallow";
import { useGet } from "../api/useGet";
import { go, sessionUrl } from "../app/location";
import { leaveTarget } from "../chat/places";
import { onEvent } from "../state/events";
import { useStore } from "../state/store";
import { useViewing } from "../sync/useViewing";
import { Empty } from "../ui/Page";
import { revealSoon } from "../ui/reveal";
import { usePhone } from "../ui/useMedia";
import { Pane } from "./Pane";
import { useInSight } from "./useInSight";
import { chooseView } from "./viewChoice";

export default function SessionPage() {
  const { id = "" } = useParams();
  const phone = usePhone();
  const split = useStore(
    useShallow(({ workspace, sessions }) => workspace.split.filter((other) => other in sessions)),
  );
  const shown = !phone && split.includes(id) ? split : [id];
  const panes = useRef<HTMLDivElement>(null);
  useViewing(useInSight(panes, shown));
  useEffect(() => {
    // Not while it is being clicked, which would move it under the pointer.
    return revealSoon(() => panes.current?.querySelector(".pane[data-active=true]:not(:active)"));
  }, [id, shown.length]);

  // An address that names an item opens the chat there, whatever view and place were left.
  const item = useSearchParams()[0].get("item");
  useLayoutEffect(() => {
    if (!item) return;
    chooseView(id, "chat");
    return () => leaveTarget(id);
  }, [id, item]);

  return (
    <div ref={panes} className="panes">
      {shown.map((each) => (
        <SessionPane key={each} id={each} active={each === id} split={shown.length > 1} />
      ))}
    </div>
  );
}

function SessionPane({ id, ...pane }: { id: string; active: boolean; split: boolean }) {
  const live = useStore((state) => state.sessions[id]);
  const stored = useStoredSession(live ? null : id);
  // The address may have a name, or the id of a session whose conversation another has taken over.
  const current = !live && stored.data?.id !== id && stored.data?.id;
  useEffect(() => {
    if (current && pane.active) go(`${sessionUrl(current)}${location.search}`, true);
  }, [current, pane.active]);
  // A session that has just gone to history stays on screen while it is fetched.
  const lastSeen = useRef(live);
  lastSeen.current = live ?? lastSeen.current;
  const session = live ?? stored.data ?? lastSeen.current;
  if (session && (live || !stored.error)) return <Pane session={session} {...pane} />;
  return (
    stored.error && (
      <Empty icon={SearchX} title={t`This session cannot be shown`} text={stored.error}>
        <Link href="/" className="button">
          {t`Back to all sessions`}
        </Link>
      </Empty>
    )
  );
}

/** Fetches a session that is in history, and so not in the store. */
function useStoredSession(id: string | null) {
  const [version, setVersion] = useState(0);
  useEffect(
    () =>
      onEvent((event) => {
        const changed =
          event.type === "session" ? event.session.id : event.type === "session_removed" && event.session;
        if (id && (changed === id || event.type === "snapshot")) setVersion((count) => count + 1);
      }),
    [id],
  );
  return useGet("sessions/{id}", id ? { path: { id } } : null, version);
}

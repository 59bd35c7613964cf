import { t } from "@lingui/core/macro";

import { CircleAlert, MessageSquare } from "lucide-react";
import { useEffect, useMemo } from "react";
import { useSearchParams } from "wouter";
import { useStore as useWindow } from "zustand";
import { Approvals } from "../approvals/Approvals";
import { Composer } from "../composer/Composer";
import { Queue } from "../composer/Queue";
import { Notices } from "../session/Notices";
import type { ViewProps } from "../session/views";
import { can, isLive } from "../state/selectors";
import { NONE, useStore } from "../state/store";
import { useTails } from "../state/tails";
import { followTails } from "../sync/connection";
import { InTurn } from "../ui/InTurn";
import { Empty } from "../ui/Page";
import { SessionContext } from "./context";
import { ItemList } from "./ItemList";
import { enterPlace } from "./places";
import { toRows } from "./rows";
import { Transcript } from "./transcript";

export function ChatView({ session, active }: ViewProps) {
  return (
    <>
      <SessionContext value={session}>
        <Conversation session={session} active={active} />
      </SessionContext>
      <div className="dock">
        <Approvals session={session} />
        <Notices session={session} view="chat" />
        <InTurn>
          <Queue session={session} />
        </InTurn>
        {can(session, "send") && !session.archived && <Composer session={session} active={active} />}
      </div>
    </>
  );
}

function Conversation({ session, active }: ViewProps) {
  const [params] = useSearchParams();
  const target = (active && params.get("item")) || undefined;
  const place = useMemo(() => enterPlace(session.id, target), [session.id, target]);
  const transcript = useMemo(() => new Transcript(session.id), [session.id]);
  useEffect(() => transcript.open(place.anchor), [transcript, place]);
  useEffect(() => followTails(session.id), [session.id]);
  const window = useWindow(transcript.store);
  const tails = useTails((all) => (window.more_after ? NONE : (all[session.id] ?? NONE)));
  const showActivity = useStore((state) => state.workspace.settings.show_activity);
  const rows = useMemo(
    () => toRows(window.items, tails, showActivity, target),
    [window.items, tails, showActivity, target],
  );

  if (!window.loaded) {
    return window.error ? (
      <Empty icon={CircleAlert} title={t`The chat could not be loaded`} text={window.error} />
    ) : (
      <div className="grow" />
    );
  }
  if (!rows.length && !window.more_before) {
    const next =
      can(session, "send") && isLive(session) && !session.approvals.length ? t`Write below to start.` : "";
    return (
      <Empty
        icon={MessageSquare}
        title={session.state === "starting" ? t`Starting the agent…` : t`No messages yet`}
        text={next}
      />
    );
  }
  return (
    <ItemList
      key={window.generation}
      session={session}
      transcript={transcript}
      window={window}
      rows={rows}
      target={target}
      words={params.getAll("mark")}
      place={place}
      active={active}
    />
  );
}

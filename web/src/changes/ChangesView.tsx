import { plural, t } from "@lingui/core/macro";
import "./changes.css";
import {
  ChevronDown,
  CircleAlert,
  Columns2,
  FileDiff,
  FolderX,
  Info,
  PanelLeft,
  RefreshCw,
} from "lucide-react";
import { useEffect, useState } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { api } from "../api/client";
import type { Schema, Session } from "../api/types";
import { useGet } from "../api/useGet";
import Landing from "../landing/Landing";
import type { ViewProps } from "../session/views";
import { Button, IconButton } from "../ui/Button";
import { Stat } from "../ui/Diff";
import { Menu } from "../ui/Menu";
import { Empty } from "../ui/Page";
import { attempt } from "../ui/toast";
import { usePhone } from "../ui/useMedia";
import { CommentBar } from "./Comments";
import { Files } from "./Files";
import { type Review, ReviewContext } from "./review";
import { type Changes, useChanges } from "./useChanges";

/** How a wide screen lays out the changes. It stays with this browser. */
const useLayout = create(persist(() => ({ split: false, list: true }), { name: "roost.changes" }));

export default function ChangesView({ session }: ViewProps) {
  return <SessionChanges key={`${session.id} ${session.native_id}`} session={session} />;
}

function SessionChanges({ session }: { session: Session }) {
  const [turn, setTurn] = useState<string>();
  const { changes, error, refresh } = useChanges(session, turn);
  const [phone, layout] = [usePhone(), useLayout()];
  const [listOnPhone, setListOnPhone] = useState(false);
  const showsList = phone ? listOnPhone : layout.list;
  const review = { ...useReview(session, changes), turn, split: layout.split && !phone };
  const files = changes?.files ?? [];
  const total = (count: "added" | "removed") => files.reduce((sum, file) => sum + file[count], 0);
  const again = <Button onClick={refresh}>{t`Look again`}</Button>;
  return (
    <section className="changes" aria-label={t`Changes`}>
      <ReviewContext value={review}>
        <header className="row">
          <IconButton
            icon={PanelLeft}
            label={t`File list`}
            aria-pressed={showsList}
            onClick={() => (phone ? setListOnPhone(!showsList) : useLayout.setState({ list: !showsList }))}
          />
          <TurnPicker session={session} turn={turn} onPick={setTurn} />
          {changes?.repository && (
            <>
              <strong>
                {changes.more_files
                  ? plural({ count: files.length }, { one: "First # file", other: "First # files" })
                  : plural({ count: files.length }, { one: "# file", other: "# files" })}
              </strong>
              <Stat added={total("added")} removed={total("removed")} />
            </>
          )}
          <span className="compared truncate muted">{changes?.repository && compared(changes)}</span>
          {!phone && (
            <IconButton
              icon={Columns2}
              label={t`Side by side`}
              aria-pressed={layout.split}
              onClick={() => useLayout.setState({ split: !layout.split })}
            />
          )}
          <IconButton icon={RefreshCw} label={t`Refresh`} onClick={refresh} />
          <Landing session={session} version={changes} onDone={refresh} />
        </header>
        {changes &&
          [...(error ? [error] : []), ...caveats(changes)].map((text) => (
            <div key={text} className="banner" data-tone="attention" role="status">
              <Info />
              <p>{text}</p>
            </div>
          ))}
        {error && !changes ? (
          <Empty icon={CircleAlert} title={t`The changes cannot be shown`} text={error}>
            {again}
          </Empty>
        ) : !changes ? (
          <div className="grow" aria-busy />
        ) : !changes.repository ? (
          <Empty
            icon={FolderX}
            title={t`Not a git repository`}
            text={t`Run git init in this session's folder to follow its changes here.`}
          >
            {again}
          </Empty>
        ) : files.length ? (
          <Files session={session.id} {...{ files, showsList }} onPick={() => setListOnPhone(false)} />
        ) : (
          <Empty
            icon={FileDiff}
            title={t`Nothing has changed`}
            text={
              turn
                ? t`This turn has changed no file.`
                : t`Edits and new files appear here as the agent works.`
            }
          />
        )}
        <CommentBar session={session.id} />
      </ReviewContext>
    </section>
  );
}

/** The session's comments and viewed marks, as the daemon keeps them. A mark shows before it has answered. */
function useReview({ id }: Session, changes?: Changes): Omit<Review, "split"> {
  const [version, setVersion] = useState({});
  useEffect(() => setVersion({}), [changes]);
  const { data: comments = [] } = useGet("sessions/{id}/comments", { path: { id } }, version);
  const [opened] = useState(() => new Map<string, boolean>());
  const [marks, setMarks] = useState<Record<string, boolean | undefined>>({});
  useEffect(() => {
    const agreed = changes?.files.filter((file) => marks[file.version] === file.viewed) ?? [];
    if (agreed.length)
      setMarks({ ...marks, ...Object.fromEntries(agreed.map((file) => [file.version, undefined])) });
  }, [changes]);
  return {
    comments,
    opened,
    onComments: () => setVersion({}),
    isViewed: (file) => marks[file.version] ?? file.viewed,
    async setViewed({ version }, viewed) {
      setMarks((all) => ({ ...all, [version]: viewed }));
      const request = api.post("sessions/{id}/changes/viewed", { path: { id }, body: { version, viewed } });
      if (!(await attempt(request))) setMarks((all) => ({ ...all, [version]: undefined }));
    },
  };
}

function TurnPicker({
  session,
  turn,
  onPick,
}: {
  session: Session;
  turn?: string;
  onPick: (turn?: string) => void;
}) {
  const version = `${session.state} ${session.review_revision}`;
  const { data: turns = [] } = useGet("sessions/{id}/turns", { path: { id: session.id } }, version);
  const choice = (title: string, value?: string) => ({
    title,
    checked: value === turn,
    run: () => onPick(value),
  });
  const named = ({ number, prompt }: Schema<"Turn">) =>
    prompt ? t`Turn ${number}: ${prompt}` : t`Turn ${number}`;
  return (
    <Menu
      align="start"
      commands={() => [
        choice(t`All changes`),
        ...turns.map((each) => choice(named(each), String(each.number))).reverse(),
      ]}
    >
      <Button>
        {turn ? t`Turn ${{ number: turn }}` : t`All changes`}
        <ChevronDown />
      </Button>
    </Menu>
  );
}

function compared({ base, branched_from, turn }: Changes): string {
  if (turn) return turn.prompt;
  if (!base) return t`No commits yet`;
  return branched_from
    ? t`Since it branched from ${{ branch: branched_from }}`
    : t`Not yet committed, on top of ${{ commit: base.slice(0, 7) }}`;
}

function caveats({ turn, more_files, skipped_filters }: Changes): string[] {
  return [
    turn?.doubt === "raced" &&
      t`Files changed while a snapshot was due, so this may include changes from outside the turn.`,
    turn?.doubt === "missed" &&
      t`Roost was not running for part of this turn, so this may include changes from outside it.`,
    more_files && t`More files have changed. git status lists them all.`,
    ...skipped_filters.map(
      (name) =>
        t`The git filter ${name} was set after the session started and was not run, so its files may look changed.`,
    ),
  ].filter((text) => text !== false);
}

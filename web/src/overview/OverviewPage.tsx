import { plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import "./overview.css";
import { Bird, Plus } from "lucide-react";
import { useCallback, useState } from "react";
import { useShallow } from "zustand/shallow";
import type { Attention, Session } from "../api/types";
import { openLauncher } from "../launch/LaunchDialog";
import { nest } from "../state/family";
import { orderedSessions, sessionsOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { extra } from "../ui/extras";
import { RowInTurn } from "../ui/InTurn";
import { Empty, Page } from "../ui/Page";
import { BulkBar } from "./BulkBar";
import { SessionRow } from "./SessionRow";

const Digest = extra(() => import("./Digest"));

const groupNames = () => ({
  urgent: t`Needs you`,
  working: t`Working`,
  planned: t`Continues later`,
  idle: t`Idle`,
  ended: t`Ended`,
});

/** Each session with its own `group`, in the order of the page. It is listed `under` its parent's. */
function arranged(sessions: Session[], inbox: Attention[]) {
  const urgent = [...new Set(inbox.filter(({ reason }) => reason !== "long_running").flatMap(sessionsOf))];
  const ranks = new Map(urgent.map((id, rank) => [id, rank]));
  const groupOf = ({ id, state, continuation }: Session): keyof ReturnType<typeof groupNames> => {
    if (ranks.has(id) || state === "blocked") return "urgent";
    if (state === "working" || state === "starting") return "working";
    if (continuation && state !== "disconnected") return "planned";
    return state === "ended" || state === "disconnected" ? "ended" : "idle";
  };
  const rank = ({ id }: Session) => ranks.get(id) ?? ranks.size;
  // A child follows its parent, unless that would take it out of "Needs you", or down among the ended.
  const follows = (child: Session, parent: Session) =>
    groupOf(child) === "urgent" ? groupOf(parent) === "urgent" : groupOf(parent) !== "ended";
  const nested = nest(
    sessions.toSorted((a, b) => rank(a) - rank(b)),
    follows,
  );
  // A family stands where its most urgent member would.
  const places = new Map<Session, number>();
  for (const { session, root } of nested)
    places.set(root, Math.min(rank(session), places.get(root) ?? Infinity));
  const groups = Object.keys(groupNames());
  return nested
    .toSorted((a, b) => (places.get(a.root) ?? 0) - (places.get(b.root) ?? 0))
    .map(({ session, level, root }) => ({ session, level, group: groupOf(session), under: groupOf(root) }))
    .sort((a, b) => groups.indexOf(a.under) - groups.indexOf(b.under))
    .map((row, place) => ({ ...row, place }));
}

export function OverviewPage() {
  const sessions = useStore(useShallow(orderedSessions));
  const inbox = useStore((state) => state.inbox);
  const rows = arranged(sessions, inbox);
  const [selected, setSelected] = useState<string[]>([]);
  const select = useCallback(
    (ids: string[], on: boolean) =>
      setSelected((before) => [...before.filter((id) => !ids.includes(id)), ...(on ? ids : [])]),
    [],
  );
  if (!sessions.length)
    return (
      <Page title={t`Overview`}>
        <Digest />
        <Welcome />
      </Page>
    );

  const chosen = rows.map(({ session }) => session).filter(({ id }) => selected.includes(id));
  return (
    <Page
      title={t`Overview`}
      summary={plural({ count: sessions.length }, { one: "# session", other: "# sessions" })}
      actions={
        <Button icon={Plus} onClick={() => openLauncher()}>
          {t`New session`}
        </Button>
      }
    >
      <div className="overview">
        <Digest />
        {Object.entries(groupNames()).map(([group, name]) => {
          const members = rows.filter(({ under }) => under === group);
          // A child in another state is neither counted nor selected with the group.
          const ids = rows
            .filter((row) => row.under === group && row.group === group)
            .map((row) => row.session.id);
          return (
            members.length > 0 && (
              <section key={group} aria-label={name}>
                <header className="group-header">
                  <input
                    type="checkbox"
                    aria-label={t`Select all: ${name}`}
                    checked={ids.every((id) => selected.includes(id))}
                    onChange={(event) => select(ids, event.target.checked)}
                  />
                  <h2>{name}</h2>
                  <span className="muted">{ids.length}</span>
                </header>
                <ul>
                  {members.map(({ session, level, place }) => (
                    <RowInTurn key={session.id} place={place}>
                      <SessionRow
                        session={session}
                        level={level}
                        selected={selected.includes(session.id)}
                        onSelect={select}
                      />
                    </RowInTurn>
                  ))}
                </ul>
              </section>
            )
          );
        })}
        {chosen.length > 0 && <BulkBar sessions={chosen} clear={() => setSelected([])} />}
      </div>
    </Page>
  );
}

export function Welcome() {
  return (
    <Empty
      icon={Bird}
      title={t`No sessions yet`}
      text={
        <Trans>
          Start an agent here, or put <code>roost run</code> before its command in any terminal. The demo
          needs no agent and no key.
        </Trans>
      }
    >
      <Button variant="primary" icon={Plus} onClick={() => openLauncher()}>
        {t`New session`}
      </Button>
      <Button onClick={() => openLauncher({ provider: "demo" })}>{t`Try the demo`}</Button>
    </Empty>
  );
}

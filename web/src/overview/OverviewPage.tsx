import { plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import "./overview.css";
import { Bird, Plus } from "lucide-react";
import { useState } from "react";
import { useShallow } from "zustand/shallow";
import type { Session } from "../api/types";
import { openLauncher } from "../launch/LaunchDialog";
import { orderedSessions, sessionsOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { extra } from "../ui/extras";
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

export function OverviewPage() {
  const sessions = useStore(useShallow(orderedSessions));
  const inbox = useStore((state) => state.inbox);
  const [selected, setSelected] = useState<string[]>([]);
  if (!sessions.length)
    return (
      <Page title={t`Overview`}>
        <Digest />
        <Welcome />
      </Page>
    );

  const urgent = inbox.filter(({ reason }) => reason !== "long_running").flatMap(sessionsOf);
  const groupOf = ({ id, state, continuation }: Session): keyof ReturnType<typeof groupNames> => {
    if (urgent.includes(id) || state === "blocked") return "urgent";
    if (state === "working" || state === "starting") return "working";
    if (continuation && state !== "disconnected") return "planned";
    return state === "ended" || state === "disconnected" ? "ended" : "idle";
  };
  const rank = ({ id }: Session) => (urgent.includes(id) ? urgent.indexOf(id) : urgent.length);
  const byNeed = sessions.toSorted((a, b) => rank(a) - rank(b));
  const select = (ids: string[], on: boolean) =>
    setSelected((before) => [...before.filter((id) => !ids.includes(id)), ...(on ? ids : [])]);
  const chosen = byNeed.filter(({ id }) => selected.includes(id));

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
          const members = byNeed.filter((session) => groupOf(session) === group);
          const ids = members.map(({ id }) => id);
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
                  <span className="muted">{members.length}</span>
                </header>
                <ul>
                  {members.map((session) => (
                    <SessionRow
                      key={session.id}
                      session={session}
                      selected={selected.includes(session.id)}
                      onSelect={(on) => select([session.id], on)}
                    />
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

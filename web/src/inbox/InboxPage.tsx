import { plural, t } from "@lingui/core/macro";
import "./inbox.css";
import { CheckCheck, Inbox } from "lucide-react";
import type { Attention } from "../api/types";
import { Welcome } from "../overview/OverviewPage";
import { mark } from "../state/actions";
import { clearsOnReading, sessionsOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { RowInTurn } from "../ui/InTurn";
import { Empty, Page } from "../ui/Page";
import { Entry } from "./Entry";

const headings = (): Record<Attention["reason"], string> => ({
  approval: t`Waiting for you`,
  error: t`Errors`,
  interrupted: t`Interrupted`,
  disconnected: t`Disconnected`,
  stalled_queue: t`Stalled queues`,
  completed: t`Completed`,
  long_running: t`Running long`,
});

export function markAllRead(): Promise<unknown> {
  const unread = useStore.getState().inbox.filter(clearsOnReading).flatMap(sessionsOf);
  return Promise.all([...new Set(unread)].map((id) => mark(id, { read: true })));
}

export function InboxPage() {
  const inbox = useStore((state) => state.inbox);
  const reasons = [...new Set(inbox.map(({ reason }) => reason))];
  return (
    <Page
      title={t`Inbox`}
      summary={inbox.length || undefined}
      column={inbox.length > 0}
      actions={
        inbox.some(clearsOnReading) && (
          <Button variant="ghost" icon={CheckCheck} onClick={markAllRead}>
            {t`Mark all read`}
          </Button>
        )
      }
    >
      {reasons.map((reason) => (
        <section key={reason} className="inbox-group" aria-label={headings()[reason]}>
          <h2>{headings()[reason]}</h2>
          <ul className="card">
            {inbox.map(
              (entry, place) =>
                entry.reason === reason && (
                  <RowInTurn key={entry.group ?? `${entry.session}:${entry.approval}`} place={place}>
                    <Entry entry={entry} place={place} />
                  </RowInTurn>
                ),
            )}
          </ul>
        </section>
      ))}
      {!inbox.length && <AllClear />}
    </Page>
  );
}

function AllClear() {
  const sessions = Object.values(useStore((state) => state.sessions));
  const working = sessions.filter(({ state }) => state === "working").length;
  if (!sessions.length) return <Welcome />;
  const lead = working
    ? plural({ count: working }, { one: "# session still working.", other: "# sessions still working." })
    : "";
  return (
    <Empty
      icon={Inbox}
      title={t`Nothing needs you`}
      text={
        <>
          {lead} {t`Approvals, errors and finished work will appear here.`}
        </>
      }
    />
  );
}

import "./inbox.css";
import { CheckCheck, Inbox } from "lucide-react";
import type { Attention } from "../api/types";
import { Welcome } from "../overview/OverviewPage";
import { mark } from "../state/actions";
import { clearsOnReading, sessionsOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { Empty, Page } from "../ui/Page";
import { Entry } from "./Entry";

const HEADINGS: Record<Attention["reason"], string> = {
  approval: "Waiting for you",
  error: "Errors",
  interrupted: "Interrupted",
  disconnected: "Disconnected",
  stalled_queue: "Stalled queues",
  completed: "Completed",
  long_running: "Running long",
};

export function markAllRead(): Promise<unknown> {
  const unread = useStore.getState().inbox.filter(clearsOnReading).flatMap(sessionsOf);
  return Promise.all([...new Set(unread)].map((id) => mark(id, { read: true })));
}

export function InboxPage() {
  const inbox = useStore((state) => state.inbox);
  const reasons = [...new Set(inbox.map(({ reason }) => reason))];
  return (
    <Page
      title="Inbox"
      summary={inbox.length || undefined}
      column={inbox.length > 0}
      actions={
        inbox.some(clearsOnReading) && (
          <Button variant="ghost" icon={CheckCheck} onClick={markAllRead}>
            Mark all read
          </Button>
        )
      }
    >
      {reasons.map((reason) => (
        <section key={reason} className="inbox-group" aria-label={HEADINGS[reason]}>
          <h2>{HEADINGS[reason]}</h2>
          <ul className="card">
            {inbox
              .filter((entry) => entry.reason === reason)
              .map((entry) => (
                <Entry
                  key={entry.group ?? `${entry.session}:${entry.approval}`}
                  entry={entry}
                  place={inbox.indexOf(entry)}
                />
              ))}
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
  const lead = working ? `${plural(working, "session")} still working. ` : "";
  return (
    <Empty
      icon={Inbox}
      title="Nothing needs you"
      text={`${lead}Approvals, errors and finished work will appear here.`}
    />
  );
}

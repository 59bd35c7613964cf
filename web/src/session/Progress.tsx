import { plural, t } from "@lingui/core/macro";
import {
  Ban,
  Check,
  ChevronUp,
  Circle,
  CircleDot,
  CircleStop,
  Layers,
  ListChecks,
  LoaderCircle,
  type LucideIcon,
  X,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import type { Schema, Session } from "../api/types";
import { go, itemUrl, sessionUrl } from "../app/location";
import { type Status, StatusIcon } from "./status";

type Task = Schema<"BackgroundTask">;

const todoStatuses = (): Record<Schema<"Todo">["status"], Status> => ({
  pending: { label: t`To do`, tone: "neutral", icon: Circle },
  in_progress: { label: t`In progress`, tone: "working", icon: CircleDot },
  completed: { label: t`Completed`, tone: "done", icon: Check },
  cancelled: { label: t`Cancelled`, tone: "neutral", icon: Ban },
});

const taskStatuses = (): Record<Task["state"], Status> => ({
  running: { label: t`Running`, tone: "working", icon: LoaderCircle },
  completed: { label: t`Completed`, tone: "done", icon: Check },
  failed: { label: t`Failed`, tone: "error", icon: X },
  stopped: { label: t`Stopped`, tone: "neutral", icon: CircleStop },
  ended: { label: t`Ended`, tone: "neutral", icon: CircleStop },
});

/** The agent's to-do list and its background work. Each takes one line, and opens over the chat. */
export default function Progress({ session }: { session: Session }) {
  // A list that was left open must not cover a new approval.
  const moment = session.approvals.map(({ id }) => id).join();
  const [opened, setOpened] = useState<{ list: string; moment: string }>();
  const fold = (list: string): Folding => ({
    open: opened?.list === list && opened.moment === moment,
    setOpen: (open) => setOpened(open ? { list, moment } : undefined),
  });
  return (
    <div className="progress">
      <Todos session={session} {...fold("todos")} />
      <Tasks session={session} {...fold("tasks")} />
    </div>
  );
}

interface Folding {
  open: boolean;
  setOpen: (open: boolean) => void;
}

function Todos({ session: { todos }, ...folding }: { session: Session } & Folding) {
  if (!todos.length) return null;
  const having = (wanted: string) => todos.filter(({ status }) => status === wanted);
  const current = having("in_progress")[0] ?? having("pending")[0];
  const [done, total] = [having("completed").length, todos.length - having("cancelled").length];
  return (
    <Folded
      {...folding}
      icon={ListChecks}
      name={t`To-do list`}
      line={current?.text ?? t`Nothing left to do`}
      count={t`${done} of ${total}`}
    >
      {todos.map(({ text, status }, place) => (
        <li key={place} className="progress-entry" data-status={status}>
          <StatusIcon status={todoStatuses()[status]} />
          <span className="grow">{text}</span>
          <span className="visually-hidden">{todoStatuses()[status].label}</span>
        </li>
      ))}
    </Folded>
  );
}

function Tasks({ session: { id, background, finished }, ...folding }: { session: Session } & Folding) {
  const tasks = [...background, ...finished.toReversed()];
  if (!tasks.length) return null;
  const failed = finished.filter(({ state }) => state === "failed").length;
  const counts = [
    background.length > 0 && plural({ count: background.length }, { other: "# running" }),
    finished.length > failed && plural({ count: finished.length - failed }, { other: "# ended" }),
    failed > 0 && plural({ count: failed }, { other: "# failed" }),
  ];
  function show(call: string) {
    folding.setOpen(false);
    // An address that names the call already would not move the chat.
    if (location.search) flushSync(() => go(sessionUrl(id), true));
    go(itemUrl(id, call, []), true);
  }
  return (
    <Folded
      {...folding}
      icon={Layers}
      name={t`In the background`}
      line={(background.length ? background : tasks).map(({ text }) => text).join(" · ")}
      count={counts.filter(Boolean).join(" · ")}
    >
      {tasks.map(({ id: task, text, kind, state, call }) => {
        const status = taskStatuses()[state];
        const entry = (
          <>
            <StatusIcon status={status} />
            <span className="grow">
              {kind === "command" ? <code>{text}</code> : text}{" "}
              {kind === "subagent" && <span className="muted">{t`Subagent`}</span>}
            </span>
            <span className="toned" data-tone={status.tone}>
              {status.label}
            </span>
          </>
        );
        return (
          <li key={task} className={call ? undefined : "progress-entry"}>
            {call ? (
              <button
                type="button"
                className="progress-entry"
                title={t`Show in the chat`}
                onClick={() => show(call)}
              >
                {entry}
              </button>
            ) : (
              entry
            )}
          </li>
        );
      })}
    </Folded>
  );
}

interface FoldedProps extends Folding {
  icon: LucideIcon;
  name: string;
  line: string;
  count: string;
  children: ReactNode;
}

function Folded({ icon: Icon, name, line, count, open, setOpen, children }: FoldedProps) {
  return (
    <section aria-label={name} onKeyDown={({ key }) => key === "Escape" && setOpen(false)}>
      <button type="button" className="progress-line row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon />
        <strong className="roomy">{name}</strong>
        <span className="grow truncate">{line}</span>
        <span>{count}</span>
        <ChevronUp />
      </button>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
        <ol className="floating progress-list" tabIndex={0}>
          {children}
        </ol>
      )}
    </section>
  );
}

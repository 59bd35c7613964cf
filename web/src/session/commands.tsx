import { plural, t } from "@lingui/core/macro";
import {
  AlarmClock,
  Bell,
  BellOff,
  CheckCheck,
  CircleStop,
  Columns2,
  Download,
  Eye,
  EyeOff,
  GitFork,
  Pencil,
  Play,
  Square,
  Trash2,
  X,
} from "lucide-react";
import { api } from "../api/client";
import type { Session } from "../api/types";
import { currentSessionId, go } from "../app/location";
import { exportSession } from "../history/commands";
import { chatCommands } from "../ide/chats";
import { cancelContinuation, carryOn, continueAtReset, editSession, interrupt, mark } from "../state/actions";
import {
  attentionFor,
  can,
  canCarryOn,
  canInterrupt,
  canSkip,
  canStop,
  clearsOnReading,
  isLive,
  titleOf,
} from "../state/selectors";
import { useStore } from "../state/store";
import { addToSplit, removeFromSplit } from "../tabs/arrange";
import { confirm, FormDialog, openDialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import type { Command } from "../ui/Menu";
import { AutoContinueDialog } from "./continuing";
import { openFork } from "./forking";

/** What can be done with a session now. Its menus and the palette all show this list. */
export function sessionCommands(session: Session): Command[] {
  const state = useStore.getState();
  const { id } = session;
  const { hidden, muted } = state.marks[id] ?? {};
  const attention = attentionFor(state, id);
  const current = currentSessionId();
  const hasTab = !session.archived;
  const commands: (Command | false | undefined)[] = [
    canInterrupt(session) && {
      title: t`Interrupt the turn`,
      icon: Square,
      keys: ["$mod+."],
      run: () => interrupt(id),
    },
    ...(canCarryOn(session) ? resumeCommands(session) : []),
    attention &&
      clearsOnReading(attention) && {
        title: t`Mark read`,
        icon: CheckCheck,
        run: () => mark(id, { read: true }),
      },
    { title: t`Rename…`, icon: Pencil, keys: ["r"], run: () => rename(session) },
    state.workspace.split.includes(id) && {
      title: t`Remove from split`,
      icon: Columns2,
      run: () => removeFromSplit(id),
    },
    hasTab &&
      !!current &&
      current !== id &&
      !state.workspace.split.includes(id) && {
        title: t`Open side by side`,
        icon: Columns2,
        run: () => addToSplit(current, id),
      },
    hasTab && {
      title: hidden ? t`Show tab` : t`Hide tab`,
      icon: hidden ? Eye : EyeOff,
      keys: ["h"],
      run: () => mark(id, { hidden: !hidden }),
    },
    hasTab && {
      title: muted ? t`Unmute` : t`Mute`,
      icon: muted ? Bell : BellOff,
      keys: ["m"],
      run: () => mark(id, { muted: !muted }),
    },
    hasTab &&
      can(session, "send") && {
        title: t`Continue by itself…`,
        icon: AlarmClock,
        run: () => openDialog(<AutoContinueDialog session={session} />),
      },
    ...chatCommands(session),
    can(session, "fork") && { title: t`Fork…`, icon: GitFork, run: () => openFork(session) },
    !!session.last_line && { title: t`Export to Markdown`, icon: Download, run: () => exportSession(id) },
    canStop(session) && { title: t`Stop the agent…`, icon: CircleStop, run: () => confirmStop([session]) },
    !!session.worktree && {
      title: t`Discard…`,
      icon: Trash2,
      run: () => import("../landing/discarding").then(({ confirmDiscard }) => confirmDiscard(session)),
    },
    hasTab &&
      !isLive(session) &&
      session.state_source !== "link" && { title: t`Close tab`, icon: X, run: () => closeTab(id) },
    session.state === "ended" && { title: t`Delete…`, icon: Trash2, run: () => confirmDelete(session) },
  ];
  return commands.filter((command) => !!command);
}

function resumeCommands(session: Session): (Command | false)[] {
  const { id, continuation, unfinished, failure } = session;
  return [
    { title: continuation ? t`Continue now` : t`Resume`, icon: Play, run: () => carryOn(session) },
    canSkip(session) && { title: t`Skip the unfinished turn`, icon: Play, run: () => carryOn(session, true) },
    continuation
      ? { title: t`Cancel the planned try`, icon: X, run: () => cancelContinuation(id) }
      : unfinished &&
        !!failure?.resets_at && {
          title: t`Continue when the limit resets`,
          icon: AlarmClock,
          run: () => continueAtReset(id),
        },
  ];
}

export function rename(session: Session): void {
  openDialog(
    <FormDialog
      title={t`Rename session`}
      action={t`Rename`}
      onSubmit={(form) =>
        api.patch("sessions/{id}", { path: { id: session.id }, body: { name: String(form.get("name")) } })
      }
    >
      <Field
        label={t`Name`}
        name="name"
        defaultValue={session.name}
        hint={t`Leave it empty to use the agent's own title.`}
      />
    </FormDialog>,
  );
}

export function confirmStop(sessions: Session[]): void {
  const [first] = sessions;
  confirm(
    first && sessions.length === 1
      ? t`Stop “${{ title: titleOf(first) }}”?`
      : plural({ count: sessions.length }, { one: "Stop # session?", other: "Stop # sessions?" }),
    t`This ends the agent and everything it started. The conversation is kept, and can be resumed.`,
    t`Stop`,
    () => Promise.all(sessions.map(({ id }) => api.post("sessions/{id}/stop", { path: { id } }))),
  );
}

export async function closeTab(id: string): Promise<void> {
  if (await editSession(id, { archived: true })) leave(id);
}

function confirmDelete(session: Session): void {
  confirm(
    t`Delete “${{ title: titleOf(session) }}”?`,
    session.worktree
      ? t`Roost forgets this conversation. This cannot be undone. Its worktree goes to the trash for 14 days, or is kept if it holds work or is in use. Machines lists both.`
      : t`Roost forgets this conversation. This cannot be undone.`,
    t`Delete`,
    () => api.delete("sessions/{id}", { path: { id: session.id } }).then(() => leave(session.id)),
  );
}

function leave(id: string): void {
  if (currentSessionId() === id) go("/");
}

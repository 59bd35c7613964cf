import { t } from "@lingui/core/macro";
import type { Attention, Capability, Session } from "../api/types";
import { said } from "../i18n/said";
import { isParent, nest } from "./family";
import { type State, useStore } from "./store";

export function can(session: Session, capability: Capability): boolean {
  return session.capabilities.includes(capability);
}

export const isLive = (session: Session) => session.state !== "ended" && session.state !== "disconnected";
export const canResume = (session: Session) => session.state === "ended" && can(session, "resume");
/** Whether a session has ended and can be resumed, or runs with a turn to finish or a paused queue. */
export const canCarryOn = (session: Session) =>
  isLive(session) ? (session.unfinished || !!session.paused) && can(session, "send") : canResume(session);
export const canSkip = (session: Session) => session.unfinished && session.queue_length > 0;
export const canStop = (session: Session) => session.state !== "ended" && can(session, "stop");
export const canInterrupt = (session: Session) =>
  (session.state === "working" || session.state === "blocked") && can(session, "interrupt");

/** Every session that has a tab, hidden or not, in tab order. */
export function orderedSessions({ sessions, workspace: { order } }: State): Session[] {
  const places = new Map(order.map((id, place) => [id, place]));
  const place = ({ id }: Session) => places.get(id) ?? order.length;
  return Object.values(sessions).sort((a, b) => place(a) - place(b) || a.created_at - b.created_at);
}

export function shownTabs(state: State): Session[] {
  return nest(orderedSessions(state).filter(({ id }) => !state.marks[id]?.hidden)).map((tab) => tab.session);
}

export function parentOf({ sessions }: State, child: Session): Session | undefined {
  return child.parent ? Object.values(sessions).find((other) => isParent(other, child)) : undefined;
}

export function sessionsOf(entry: Attention): string[] {
  return [entry.session, ...entry.others];
}

/** The sessions that are in the inbox, most urgent first. */
export function sessionsInNeed({ inbox, sessions }: State): Session[] {
  return [...new Set(inbox.flatMap(sessionsOf))].flatMap((id) => sessions[id] ?? []);
}

/** Each inbox's most urgent entry by session. Every row asks after every event, so it is worked out once. */
const attentionIn = new WeakMap<Attention[], Map<string, Attention>>();

/** The most urgent inbox entry about a session. */
export function attentionFor({ inbox }: State, id: string): Attention | undefined {
  const bySession =
    attentionIn.get(inbox) ??
    new Map(inbox.toReversed().flatMap((entry) => sessionsOf(entry).map((session) => [session, entry])));
  attentionIn.set(inbox, bySession);
  return bySession.get(id);
}

/** Whether reading clears an entry. It does unless the agent is still waiting on it. */
export function clearsOnReading({ reason }: Attention): boolean {
  return reason !== "approval" && reason !== "stalled_queue";
}

export function providerOf(state: State, session: Session) {
  return state.providers.find(({ name }) => name === session.provider);
}

/** Whether a session has no conversation of its own, so that its terminal is the main thing. */
export function isPlainProgram(session: Session): boolean {
  const provider = providerOf(useStore.getState(), session);
  return !!provider?.takes_command && can(session, "terminal") && !provider.capabilities.includes("approve");
}

export function agentTitle(state: State, session: Session): string {
  const provider = providerOf(state, session);
  return provider ? said(provider, "title") : session.provider;
}

export function titleOf(session: Session): string {
  return (
    session.name || session.title || t`New ${{ agent: agentTitle(useStore.getState(), session) }} session`
  );
}

/** The session's machine, where there are several to tell apart. */
export function machineName(state: State, session: Session): string | undefined {
  return Object.keys(state.machines).length > 1 ? state.machines[session.machine]?.name : undefined;
}

/** A path with `~` for the home folder of its machine. */
export function shortPath(state: State, path: string, machine = state.machine): string {
  const home = state.machines[machine]?.home;
  return home && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

export function runsAsCommand(session: Session, text: string): boolean {
  return session.command_prefixes.some((prefix) => text.trimStart().startsWith(prefix));
}

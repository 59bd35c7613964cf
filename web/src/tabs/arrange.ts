import type { Session } from "../api/types";
import { currentSessionId, go, sessionUrl } from "../app/location";
import { editWorkspace, mark } from "../state/actions";
import { isParent } from "../state/family";
import { orderedSessions, shownTabs } from "../state/selectors";
import { useStore } from "../state/store";

/** Put a tab in the place of another, among the hidden ones if that one is. */
export function moveTab(id: string, target: string): void {
  const state = useStore.getState();
  const order = orderedSessions(state).map((session) => session.id);
  if (id === target || !order.includes(id)) return;
  editWorkspace({ order: order.toSpliced(order.indexOf(id), 1).toSpliced(order.indexOf(target), 0, id) });
  const hidden = !!state.marks[target]?.hidden;
  if (hidden !== !!state.marks[id]?.hidden) mark(id, { hidden });
}

/** The shown tab that is `step` places from this one, of those under the same parent. */
export function neighbour(id: string, step: number): string | undefined {
  const state = useStore.getState();
  const shown = shownTabs(state);
  const above = (tab?: Session) => tab && shown.find((other) => isParent(other, tab));
  const tabs = shown.filter((tab) => above(tab) === above(state.sessions[id]));
  const place = tabs.findIndex((tab) => tab.id === id);
  return place < 0 ? undefined : tabs[place + step]?.id;
}

export function addToSplit(beside: string, id: string): void {
  const { split } = useStore.getState().workspace;
  showSideBySide([...(split.includes(beside) ? split : [beside]), id]);
}

export async function showSideBySide(split: string[]): Promise<void> {
  const last = split.at(-1);
  if (last && (await editWorkspace({ split: [...new Set(split)] }))) go(sessionUrl(last));
}

export async function removeFromSplit(id: string): Promise<void> {
  const { workspace, sessions } = useStore.getState();
  const rest = workspace.split.filter((other) => other !== id && other in sessions);
  if (rest[0] && currentSessionId() === id) go(sessionUrl(rest[0]), true);
  await editWorkspace({ split: rest.length > 1 ? rest : [] });
}

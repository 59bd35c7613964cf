/** Sessions that agents have started stand under their parents. Nothing folds, so none is ever out of sight. */
import type { Session } from "../api/types";

interface Nested {
  session: Session;
  /** How many of the listed sessions it stands under. */
  level: number;
  /** The one at the top of those, or itself. */
  root: Session;
}

/**
 * Whether one session started another. Its id may by now be an alias of the session that took over its
 * conversation.
 */
export const isParent = (parent: Session, child: Session) =>
  parent.machine === child.machine &&
  (parent.id === child.parent || parent.aliases.some(({ id }) => id === child.parent));

/** Each session, followed by the children that `follow` it. The order is otherwise kept. */
export function nest(sessions: Session[], follows = (_child: Session, _parent: Session) => true): Nested[] {
  const children = new Map<Session | undefined, Session[]>();
  for (const child of sessions) {
    // A parent has less depth, so that no data from another machine can make a circle.
    const parent = child.parent
      ? sessions.find((s) => s.depth < child.depth && isParent(s, child))
      : undefined;
    const above = parent && follows(child, parent) ? parent : undefined;
    children.get(above)?.push(child) ?? children.set(above, [child]);
  }
  const under = (parent: Session | undefined, level: number, root?: Session): Nested[] =>
    (children.get(parent) ?? []).flatMap((session) => [
      { session, level, root: root ?? session },
      ...under(session, level + 1, root ?? session),
    ]);
  return under(undefined, 0);
}

/** Where the reader left each chat, for as long as this page is open. */
import { onEvent } from "../state/events";
import type { Choices } from "./folds";

/** What a chat opens at. */
export interface Anchor {
  item: string;
  /** How far its line begins below the top of the view. Without it, the item or its marked word is centred. */
  offset?: number;
}

export interface Place {
  /** Where the reader is. None while they follow the end. */
  anchor?: Anchor;
  /** The item in the address that the reader has been taken to already. */
  target?: string;
  /** The rows that the reader has unfolded or folded. */
  opened: Map<string, boolean>;
  choices: Choices;
}

const places = new Map<string, Place>();

/** The place to open a chat at, which its list then keeps current. A new `target` wins over what was left. */
export function enterPlace(session: string, target?: string): Place {
  const left = places.get(session);
  if (left && (!target || left.target === target)) return left;
  const place = { anchor: target ? { item: target } : undefined, target, opened: new Map(), choices: {} };
  places.set(session, place);
  return place;
}

/** Forgets which item the reader was taken to, so that the next visit to it opens there again. */
export function leaveTarget(session: string): void {
  const place = places.get(session);
  if (place) place.target = undefined;
}

// Someone who comes for a session's news wants its end.
onEvent((event) => {
  if (event.type === "session_removed") places.delete(event.session);
  if (event.type !== "inbox") return;
  const onScreen = (id: string) => document.querySelector(`.pane[data-session="${CSS.escape(id)}"]`);
  for (const { session } of event.inbox) if (!onScreen(session)) places.delete(session);
});

/** The text that agents are streaming, by session. It has its own store, so that a word wakes only its chat. */
import { create } from "zustand";
import type { Event, Tail } from "../api/types";

type Tails = Record<string, Tail[]>;

export const useTails = create<Tails>(() => ({}));

export const clearTails = () => useTails.setState({}, true);

export function noteTails(event: Event): void {
  switch (event.type) {
    case "snapshot":
      clearTails();
      break;
    case "tail":
      change(event.session, (tails) => withTail(tails, event));
      break;
    case "item":
      change(event.session, (tails) =>
        tails.filter(({ id }) => id !== event.item.id && id !== event.replaces),
      );
      break;
    case "tail_dropped":
      change(event.session, (tails) => tails.filter(({ id }) => id !== event.id));
      break;
    case "session_removed":
      change(event.session, () => []);
  }
}

function change(session: string, changed: (tails: Tail[]) => Tail[]): void {
  useTails.setState(({ [session]: before = [], ...others }) => {
    const tails = changed(before);
    return tails.length ? { ...others, [session]: tails } : others;
  }, true);
}

function withTail(tails: Tail[], tail: Tail): Tail[] {
  const known = tails.find(({ id }) => id === tail.id);
  if (!known) return [...tails, tail];
  const text = tail.append ? known.text + tail.text : tail.text;
  return tails.map((other) => (other === known ? { ...tail, text } : other));
}

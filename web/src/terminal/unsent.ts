/** The keys that did not reach a session's terminal, kept in the browser until the user sends or discards them. */
import { typed, useStored } from "../typed/store";

interface Unsent {
  keys: string;
  /** Some of them left for the daemon and got no receipt, so they may have been typed. */
  unsure: boolean;
}

const keyOf = (session: string) => `keys/${session}`;

export const useUnsent = (session: string) => useStored<Unsent>(keyOf(session));
export const unsentOf = (session: string) => typed.get<Unsent>(keyOf(session));
export const forgetUnsent = (session: string) => typed.remove(keyOf(session));

export function keepUnsent(session: string, keys: string, unsure: boolean): void {
  const kept = unsentOf(session) ?? { keys: "", unsure: false };
  typed.set(keyOf(session), { keys: kept.keys + keys, unsure: kept.unsure || unsure });
}

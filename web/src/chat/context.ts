import { createContext, useContext, useState } from "react";
import type { Item, Session } from "../api/types";
import { useGet } from "../api/useGet";

interface Chat {
  session: string;
  target?: string;
  /** The rows that are unfolded or folded. A row that scrolls out of the virtual list loses its own state. */
  opened: Map<string, boolean>;
}

export const ChatContext = createContext<Chat>({ session: "", opened: new Map() });

/** The session itself. It changes often, so it is apart from what every row reads. */
export const SessionContext = createContext<Session | undefined>(undefined);

/** Whether a row is unfolded: as the reader left it, or else `byDefault`. */
export function useOpen(id: string, byDefault: boolean): [boolean, () => void] {
  const { opened } = useContext(ChatContext);
  const [chosen, setChosen] = useState(opened.get(id));
  const open = chosen ?? byDefault;
  function toggle() {
    opened.set(id, !open);
    setChosen(!open);
  }
  return [open, toggle];
}

/** An item with all of its input and output. It arrives as a preview, and the rest is fetched once it is `wanted`. */
export function useWholeItem(item: Item, wanted: boolean): { whole: Item; error?: string } {
  const { session } = useContext(ChatContext);
  const path = item.truncated && wanted ? { id: session, item: item.id } : null;
  const { data, error } = useGet("sessions/{id}/items/{item}", path && { path }, item);
  return { whole: (path && data) || item, error };
}

import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { openView } from "./viewChoice";
import { views } from "./views";

const SHOWS_THE_AGENT = ["terminal", "remote", "screen"];

/** Leads to the agent's own interface, for what only that shows. */
export function OpenTerminal({ session }: { session: Session }) {
  const view = views.find(({ id, available }) => SHOWS_THE_AGENT.includes(id) && available(session));
  return (
    view && (
      <Button icon={view.icon} onClick={() => openView(session.id, view.id)}>
        Open {view.title.toLowerCase()}
      </Button>
    )
  );
}

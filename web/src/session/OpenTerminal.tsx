import { t } from "@lingui/core/macro";
import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { openView } from "./viewChoice";
import { views } from "./views";

const buttonNames = (): Record<string, string> => ({
  terminal: t`Open terminal`,
  remote: t`Open remote view`,
  screen: t`Open screen`,
});

/** Leads to the agent's own interface, for what only that shows. */
export function OpenTerminal({ session }: { session: Session }) {
  const names = buttonNames();
  const view = views().find(({ id, available }) => id in names && available(session));
  return (
    view && (
      <Button icon={view.icon} onClick={() => openView(session.id, view.id)}>
        {names[view.id]}
      </Button>
    )
  );
}

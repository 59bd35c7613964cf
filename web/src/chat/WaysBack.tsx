import { t } from "@lingui/core/macro";
import { GitFork, PencilLine } from "lucide-react";
import { useContext } from "react";
import type { Item } from "../api/types";
import { openFork } from "../session/forking";
import { can, isLive } from "../state/selectors";
import { useTyped } from "../typed/useTyped";
import { IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { extraDialog } from "../ui/extras";
import { SessionContext } from "./context";

const RetryDialog = extraDialog(() => import("./RetryDialog"));

/** The buttons beside a user's message that go back to just before it. */
export function WaysBack({ item }: { item: Item }) {
  const session = useContext(SessionContext);
  const typedKey = `retry/${session?.id}/${item.id}`;
  const [unsent] = useTyped(typedKey, null);
  if (!session) return null;
  return (
    <div className="ways-back row" data-unsent={!!unsent}>
      {can(session, "rewind") && isLive(session) && (
        <IconButton
          icon={PencilLine}
          label={t`Edit and retry`}
          onClick={() => openDialog(<RetryDialog session={session.id} item={item} typedKey={typedKey} />)}
        />
      )}
      {can(session, "fork_at") && (
        <IconButton icon={GitFork} label={t`Fork from here`} onClick={() => openFork(session, item)} />
      )}
    </div>
  );
}

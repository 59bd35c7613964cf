import { plural, t } from "@lingui/core/macro";
import { CheckCheck, CircleStop, Columns2, MessageSquare, Play, X } from "lucide-react";
import type { Session } from "../api/types";
import { openMessageDialog } from "../composer/MessageDialog";
import { confirmStop } from "../session/commands";
import { carryOn, mark } from "../state/actions";
import { can, canCarryOn, canSkip, canStop } from "../state/selectors";
import { showSideBySide } from "../tabs/arrange";
import { Button, IconButton } from "../ui/Button";

/** The actions for the selected sessions. Each goes to those that can take it. */
export function BulkBar({ sessions, clear }: { sessions: Session[]; clear: () => void }) {
  const resumable = sessions.filter(canCarryOn);
  const skippable = resumable.filter(canSkip);
  const reachable = sessions.filter((session) => can(session, "send"));
  const running = sessions.filter(canStop);
  return (
    <div className="floating bulk-bar row wrap" role="toolbar" aria-label={t`Selected sessions`}>
      <strong>{plural({ count: sessions.length }, { other: "# selected" })}</strong>
      <Button icon={MessageSquare} disabled={!reachable.length} onClick={() => openMessageDialog(reachable)}>
        {t({ message: "Message", context: "verb" })}
      </Button>
      <Button
        icon={Play}
        disabled={!resumable.length}
        onClick={() => Promise.all(resumable.map((session) => carryOn(session)))}
      >
        {t`Resume`}
      </Button>
      {skippable.length > 0 && (
        <Button
          title={t`Leaves the turn unfinished, and goes on with the queue`}
          onClick={() => Promise.all(skippable.map((session) => carryOn(session, true)))}
        >
          {t`Skip`}
        </Button>
      )}
      <Button
        icon={CheckCheck}
        onClick={() => Promise.all(sessions.map(({ id }) => mark(id, { read: true })))}
      >
        {t`Mark read`}
      </Button>
      <Button
        icon={Columns2}
        className="wide-only"
        disabled={sessions.length < 2}
        onClick={() => showSideBySide(sessions.map(({ id }) => id))}
      >
        {t`Side by side`}
      </Button>
      <Button icon={CircleStop} disabled={!running.length} onClick={() => confirmStop(running)}>
        {t`Stop`}
      </Button>
      <IconButton icon={X} label={t`Clear selection`} onClick={clear} />
    </div>
  );
}

import { t } from "@lingui/core/macro";
import "./landing.css";
import { ArchiveRestore, GitCommitHorizontal, GitMerge, GitPullRequestArrow, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Session } from "../api/types";
import { useGet } from "../api/useGet";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { attempt } from "../ui/toast";
import { CommitDialog, MergeDialog, PushDialog } from "./dialogs";
import { confirmDiscard, restoreWorktree } from "./discarding";

interface Props {
  session: Session;
  /** Any value that changes when the session's files may have. */
  version?: unknown;
  onDone?: () => void;
}

/** The buttons that take a session's work further: commit, merge, push, discard or restore. */
export default function Landing({ session, version, onDone }: Props) {
  const [seen, setSeen] = useState({ version, count: 0 });
  if (seen.version !== version) setSeen({ version, count: seen.count + 1 });
  const { id, state, worktree } = session;
  const standing = useGet(
    "sessions/{id}/standing",
    { path: { id } },
    `${seen.count} ${state} ${worktree}`,
  ).data;
  function refresh() {
    setSeen((last) => ({ ...last, count: last.count + 1 }));
    onDone?.();
  }
  if (standing?.discarded) {
    return (
      <Button icon={ArchiveRestore} onClick={() => attempt(restoreWorktree(id).then(refresh))}>
        {t`Restore worktree`}
      </Button>
    );
  }
  if (!standing?.repository) return null;
  const props = { session, standing, refresh };
  const hasFiles = standing.uncommitted.length > 0;
  const hasWork = hasFiles || standing.unmerged > 0;
  return (
    <div className="row wrap landing">
      {standing.merged && !hasFiles && <Badge>{t`Merged`}</Badge>}
      {hasFiles && (
        <Button icon={GitCommitHorizontal} onClick={() => openDialog(<CommitDialog {...props} />)}>
          {t`Commit…`}
        </Button>
      )}
      {standing.remote && (hasWork || !standing.in_worktree) && (
        <Button icon={GitPullRequestArrow} onClick={() => openDialog(<PushDialog {...props} />)}>
          {t`Push…`}
        </Button>
      )}
      {standing.in_worktree && hasWork && (
        <Button icon={GitMerge} variant="primary" onClick={() => openDialog(<MergeDialog {...props} />)}>
          {t`Merge…`}
        </Button>
      )}
      {worktree && (
        <IconButton icon={Trash2} label={t`Discard…`} onClick={() => confirmDiscard(session, refresh)} />
      )}
    </div>
  );
}

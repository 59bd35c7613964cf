/** Moving a session's worktree to the trash, and bringing it back. */
import { t } from "@lingui/core/macro";
import { api } from "../api/client";
import type { Session } from "../api/types";
import { titleOf } from "../state/selectors";
import { confirm, FormDialog, openDialog } from "../ui/Dialog";

export const discard = (id: string) => api.post("sessions/{id}/discard", { path: { id } });
export const restoreWorktree = (id: string) => api.post("sessions/{id}/worktree/restore", { path: { id } });

export function confirmDiscard(session: Session, onDone?: () => void): void {
  confirm(
    t`Discard “${{ title: titleOf(session) }}”?`,
    t`This stops the agent, and moves its worktree and branch to the trash with all their work. For 14 days, resuming the session brings them back.`,
    t`Discard`,
    () => discard(session.id).then(onDone),
  );
}

/** After a resume has failed: offers to restore the worktree if that is why, and else fails the same way. */
export async function offerRestore(id: string, failure: unknown, skip?: true): Promise<void> {
  const standing = await api.get("sessions/{id}/standing", { path: { id } }).catch(() => undefined);
  if (!standing?.discarded) throw failure;
  openDialog(
    <FormDialog
      title={t`Restore its worktree?`}
      action={t`Restore and resume`}
      onSubmit={() =>
        restoreWorktree(id).then(() => api.post("sessions/{id}/resume", { path: { id }, body: { skip } }))
      }
    >
      <p className="muted">{t`This session's worktree is in the trash. It comes back on its branch, with all its work.`}</p>
    </FormDialog>,
  );
}

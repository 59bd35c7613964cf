import { t } from "@lingui/core/macro";
import { confirm } from "../ui/Dialog";

export function confirmRemoval(remove: () => Promise<unknown>): void {
  confirm(
    t`Remove this worktree?`,
    t`Its folder, with any files that git ignores, and its branch go to the trash. For 14 days you can restore them from the Machines page. Roost refuses if it holds uncommitted, untracked or unmerged work.`,
    t`Remove`,
    remove,
  );
}

import { api } from "../api/client";
import { confirm } from "../ui/Dialog";

export function confirmRemoval(path: string, done: () => void): void {
  confirm(
    "Remove this worktree?",
    "Its folder, with any files that git ignores, and its branch are deleted, and its session can no longer be resumed. Roost refuses if it holds uncommitted, untracked or unmerged work.",
    "Remove",
    () => api.delete(path).then(done),
  );
}

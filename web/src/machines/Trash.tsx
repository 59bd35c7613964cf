import { plural, t } from "@lingui/core/macro";
import { Trash2 } from "lucide-react";
import { api } from "../api/client";
import type { Machine, Schema } from "../api/types";
import { Button, IconButton } from "../ui/Button";
import { confirm } from "../ui/Dialog";
import { formatBytes, formatTime } from "../ui/format";
import { attempt, toast } from "../ui/toast";

type Trashed = Schema<"TrashedWorktree">;

interface Props {
  machine: Machine;
  trashed: Trashed[];
  refresh: () => void;
}

/** The worktrees that were removed, and can still be restored. */
export function Trash({ machine, trashed, refresh }: Props) {
  function erase(title: string, chosen: Trashed[]) {
    confirm(
      title,
      t`This erases ${plural({ count: chosen.length }, { one: "# worktree", other: "# worktrees" })} (${{ size: sizeOf(chosen) }}) on ${{ machine: machine.name }}, with the files that git ignores, such as .env. It cannot be undone.`,
      t`Erase`,
      () =>
        api
          .post("worktrees/trash/empty", {
            machine: machine.id,
            body: { names: chosen.map(({ name }) => name) },
          })
          .finally(refresh),
    );
  }
  async function restore(name: string) {
    const request = api.post("worktrees/trash/{name}/restore", { machine: machine.id, path: { name } });
    await attempt(request.then(({ branch }) => toast(branch ? t`Restored, on ${branch}.` : t`Restored.`)));
    refresh();
  }
  return (
    <section className="machine-tool" aria-label={t`Trash on ${{ machine: machine.name }}`}>
      <header className="row">
        <h3>{t`Trash`}</h3>
        <span className="grow truncate muted">
          {plural({ count: trashed.length }, { one: "# worktree", other: "# worktrees" })} · {sizeOf(trashed)}
        </span>
        <Button onClick={() => erase(t`Empty the trash?`, trashed)}>{t`Empty…`}</Button>
      </header>
      <ul>
        {trashed.map((worktree) => {
          const { name, title, branch, size, removed_at, expires_at } = worktree;
          return (
            <li key={name} className="machine-row trashed" aria-label={name}>
              <div className="grow">
                <strong>{title || name}</strong>
                <p className="muted">{[title && name, branch].filter(Boolean).join(" · ")}</p>
                <p className="muted" title={t`Removed ${{ time: formatTime(removed_at) }}`}>
                  {formatBytes(size)} · {timeLeft(expires_at)}
                </p>
              </div>
              <div className="row">
                <Button onClick={() => restore(name)}>{t`Restore`}</Button>
                <IconButton
                  icon={Trash2}
                  label={t`Erase…`}
                  onClick={() => erase(t`Erase ${name}?`, [worktree])}
                />
              </div>
            </li>
          );
        })}
      </ul>
    </section>
  );
}

const sizeOf = (trashed: Trashed[]) => formatBytes(trashed.reduce((sum, { size }) => sum + size, 0));

function timeLeft(expiresAt: number): string {
  const days = Math.round((expiresAt - Date.now() / 1000) / 86400);
  return days < 1
    ? t`erased within a day`
    : plural({ count: days }, { one: "erased in # day", other: "erased in # days" });
}

import { t } from "@lingui/core/macro";
import { Link } from "wouter";
import { api } from "../api/client";
import type { Machine, Schema } from "../api/types";
import { sessionUrl } from "../app/location";
import { said } from "../i18n/said";
import { shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { confirm } from "../ui/Dialog";
import { Trash } from "./Trash";
import { useListing } from "./useListing";

/** A machine's worktrees and their trash, so that one which outlives its session is not forgotten. */
export function Worktrees({ machine }: { machine: Machine }) {
  const kept = useListing(machine.id, "worktrees");
  const trash = useListing(machine.id, "worktrees/trash");
  function refresh() {
    kept.refresh();
    trash.refresh();
  }
  return (
    <>
      {!!kept.data?.length && <List machine={machine} worktrees={kept.data} refresh={refresh} />}
      {!!trash.data?.length && <Trash machine={machine} trashed={trash.data} refresh={refresh} />}
    </>
  );
}

function confirmRemoval(remove: () => Promise<unknown>): void {
  confirm(
    t`Remove this worktree?`,
    t`Its folder, with any files that git ignores, and its branch go to the trash. For 14 days you can restore them from the Machines page. Roost refuses if it holds uncommitted, untracked or unmerged work.`,
    t`Remove`,
    remove,
  );
}

interface ListProps {
  machine: Machine;
  worktrees: Schema<"Worktree">[];
  refresh: () => void;
}

function List({ machine, worktrees, refresh }: ListProps) {
  return (
    <section className="machine-tool" aria-label={t`Worktrees on ${{ machine: machine.name }}`}>
      <header className="row">
        <h3>{t`Worktrees`}</h3>
        <span className="muted">{worktrees.length}</span>
      </header>
      <ul>
        {worktrees.map(({ name, branch, session, kept_because, path: folder, sentences }) => (
          <li key={name} className="machine-row" aria-label={name}>
            <div className="grow">
              <strong>
                {session ? <Link href={sessionUrl(session)}>{branch ?? name}</Link> : (branch ?? name)}
              </strong>
              <p className="muted">{shortPath(useStore.getState(), folder, machine.id)}</p>
              {kept_because && (
                <p className="muted">{t`Kept, because ${{ reason: said({ kept_because, sentences }, "kept_because") }}.`}</p>
              )}
            </div>
            {!kept_because && (
              <Button
                onClick={() =>
                  confirmRemoval(() =>
                    api.delete("worktrees/{name}", { machine: machine.id, path: { name } }).then(refresh),
                  )
                }
              >
                {t`Remove…`}
              </Button>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

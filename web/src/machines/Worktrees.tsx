import { Link } from "wouter";
import type { Machine, Schema } from "../api/types";
import { sessionUrl } from "../app/location";
import { confirmRemoval } from "../changes/worktree";
import { shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { useListing } from "./useListing";

/** So that a worktree which outlives its session is not forgotten. */
export function Worktrees({ machine, path }: { machine: Machine; path: string }) {
  const { data: worktrees, refresh } = useListing<Schema<"Worktree">>(machine.id, path);
  if (!worktrees?.length) return null;
  return (
    <section className="machine-tool" aria-label={`Worktrees on ${machine.name}`}>
      <header className="row">
        <h3>Worktrees</h3>
        <span className="muted">{worktrees.length}</span>
      </header>
      <ul>
        {worktrees.map(({ name, branch, session, kept_because, path: folder }) => (
          <li key={name} className="machine-row" aria-label={name}>
            <div className="grow">
              <strong>
                {session ? <Link href={sessionUrl(session)}>{branch ?? name}</Link> : (branch ?? name)}
              </strong>
              <p className="muted">{shortPath(useStore.getState(), folder, machine.id)}</p>
              {kept_because && <p className="muted">Kept, because {kept_because}.</p>}
            </div>
            {!kept_because && (
              <Button onClick={() => confirmRemoval(`${path}/${encodeURIComponent(name)}`, refresh)}>
                Remove…
              </Button>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

import { Folder, GitBranch, Server } from "lucide-react";
import type { Session } from "../api/types";
import { agentTitle, machineName, shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { baseName } from "../ui/format";
import { StartedBy } from "./Parent";

/** Agent, machine, folder and branch on one line, and who started it unless it `isNested` under them. */
export function Whereabouts({ session, isNested }: { session: Session; isNested?: boolean }) {
  const agent = useStore((state) => agentTitle(state, session));
  const machine = useStore((state) => machineName(state, session));
  const here = useStore((state) => state.machine);
  const folder = useStore((state) => shortPath(state, session.cwd, session.machine));
  return (
    <span className="whereabouts truncate">
      <span>{agent}</span>
      {session.depth > 0 && !isNested && <StartedBy session={session} />}
      {machine && (
        <span data-far={session.machine !== here}>
          <Server />
          {machine}
        </span>
      )}
      {folder && (
        <span title={folder}>
          <Folder />
          {baseName(folder)}
        </span>
      )}
      {session.branch && (
        <span>
          <GitBranch />
          {session.branch}
        </span>
      )}
    </span>
  );
}

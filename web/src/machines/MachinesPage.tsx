import "./machines.css";
import { Server } from "lucide-react";
import type { Machine } from "../api/types";
import { useStore } from "../state/store";
import { Badge } from "../ui/Badge";
import { plural } from "../ui/format";
import { Page } from "../ui/Page";
import { Runtimes } from "./Runtimes";
import { Worktrees } from "./Worktrees";

export default function MachinesPage() {
  const here = useStore((state) => state.machine);
  const machines = Object.values(useStore((state) => state.machines)).sort(
    (a, b) => Number(b.id === here) - Number(a.id === here) || a.name.localeCompare(b.name),
  );
  return (
    <Page title="Machines" summary={plural(machines.length, "machine")} column>
      {machines.map((machine) => (
        <MachineCard key={machine.id} machine={machine} local={machine.id === here} />
      ))}
    </Page>
  );
}

function MachineCard({ machine, local }: { machine: Machine; local: boolean }) {
  return (
    <section className="card machine" aria-label={machine.name}>
      <header className="row wrap">
        <Server />
        <h2 className="truncate">{machine.name}</h2>
        {local ? (
          <Badge>This machine</Badge>
        ) : (
          <Badge tone={machine.state === "online" ? "done" : "error"}>{machine.state}</Badge>
        )}
        <span className="grow" />
        {machine.version && <span className="muted">Roost {machine.version}</span>}
      </header>
      {local && (
        <>
          <Runtimes machine={machine} path="runtimes" />
          <Worktrees machine={machine} path="worktrees" />
        </>
      )}
    </section>
  );
}

import { plural, t } from "@lingui/core/macro";
import "./machines.css";
import { Network, Plus } from "lucide-react";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { Page } from "../ui/Page";
import { openAddMachine, openJoinFleet } from "./dialogs";
import { sortedMachines } from "./link";
import { MachineCard } from "./MachineCard";
import { useMeasures } from "./useMeasures";

/** The most machines whose cards start open. Each open card asks its machine for three lists. */
const MOST_UNFOLDED = 4;

export default function MachinesPage() {
  const machines = sortedMachines(useStore((state) => state.machines));
  const measures = useMeasures();
  const away = machines.filter(({ state }) => state !== "online").length;
  const actions = (
    <>
      {!machines[0]?.fleet && (
        <Button icon={Network} aria-label={t`Join a fleet`} onClick={() => openJoinFleet()}>
          <span className="wide-only">{t`Join a fleet`}</span>
        </Button>
      )}
      <Button icon={Plus} onClick={openAddMachine}>
        {t`Add machine`}
      </Button>
    </>
  );
  const count = machines.length;
  const summary = away
    ? plural(count, { one: `# machine, ${away} out of reach`, other: `# machines, ${away} out of reach` })
    : plural(count, { one: "# machine", other: "# machines" });
  return (
    <Page title={t`Machines`} summary={summary} actions={actions} column>
      {machines.map((machine) => (
        <MachineCard
          key={machine.id}
          machine={machine}
          measure={measures[machine.id]}
          startsOpen={machine.link === "local" || machines.length <= MOST_UNFOLDED}
        />
      ))}
      {machines.length === 1 && (
        <p className="muted">
          {t`Agents on other machines can be here too. Add a few over SSH, or join many to a NATS fleet.`}
        </p>
      )}
    </Page>
  );
}

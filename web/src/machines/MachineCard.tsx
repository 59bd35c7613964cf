import { t } from "@lingui/core/macro";
import { ChevronDown, ChevronRight, Ellipsis, Network, Pencil, SquarePen, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Machine, Schema } from "../api/types";
import { useGet } from "../api/useGet";
import { said } from "../i18n/said";
import { openLauncher } from "../launch/LaunchDialog";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { formatDuration, formatMilliseconds } from "../ui/format";
import { type Command, Menu } from "../ui/Menu";
import { confirmLeave, confirmRemove, openJoinFleet, openRename } from "./dialogs";
import { ReconnectMachine } from "./link";
import { Figure, Runtimes } from "./Runtimes";
import type { Measure } from "./useMeasures";
import { Worktrees } from "./Worktrees";

interface Props {
  machine: Machine;
  measure?: Measure;
  startsOpen: boolean;
}

export function MachineCard({ machine, measure, startsOpen }: Props) {
  const [chosen, setOpen] = useState<boolean>();
  const { id, name, link } = machine;
  const online = machine.state === "online";
  const open = online && (chosen ?? startsOpen);
  const sessions = useStore((state) => Object.values(state.sessions).filter((s) => s.machine === id).length);
  const commands = (): Command[] => [
    ...(online
      ? [{ title: t`New session here…`, icon: SquarePen, run: () => openLauncher({ machine: id }) }]
      : []),
    { title: t`Rename…`, icon: Pencil, run: () => openRename(machine) },
    ...(link === "local" ? [] : [{ title: t`Remove…`, icon: Trash2, run: () => confirmRemove(machine) }]),
  ];
  return (
    <section className="card machine" aria-label={name}>
      <header className="row">
        <IconButton
          icon={open ? ChevronDown : ChevronRight}
          label={t`Details of ${name}`}
          aria-expanded={open}
          disabled={!online}
          onClick={() => setOpen(!open)}
        />
        <div className="machine-name grow">
          <div className="row">
            <h2 className="truncate">{name}</h2>
            <State machine={machine} />
          </div>
          {link !== "local" && (
            <p className="truncate muted">{`${link === "ssh" ? "SSH" : t`Fleet`} · ${machine.address}`}</p>
          )}
        </div>
        <dl className="machine-figures machine-link">
          <Figure name={t`Sessions`}>{sessions}</Figure>
          <Figure name={t`Latency`}>{online ? seconds(measure?.latency) : "–"}</Figure>
          <Figure name={t`Replica lag`}>
            {online ? seconds(measure?.lag) : <Age since={machine.since} />}
          </Figure>
          <Figure name={t`Version`}>{machine.version}</Figure>
        </dl>
        <Menu commands={commands}>
          <IconButton icon={Ellipsis} label={t`Actions for ${name}`} />
        </Menu>
      </header>
      {!online && machine.problem && (
        <div className="machine-row">
          <p className="grow">{said(machine, "problem")}</p>
          <ReconnectMachine id={id} />
        </div>
      )}
      {machine.fleet && <Fleet fleet={machine.fleet} />}
      {open && (
        <>
          <Agents machine={machine} />
          <Runtimes machine={machine} />
          <Worktrees machine={machine} />
        </>
      )}
    </section>
  );
}

function State({ machine: { link, state, lagging } }: { machine: Machine }) {
  if (link === "local") return <Badge>{t`This machine`}</Badge>;
  if (state === "offline") return <Badge tone="error">{t`Offline`}</Badge>;
  if (state === "connecting") return <Badge tone="attention">{t`Connecting`}</Badge>;
  return lagging ? <Badge tone="attention">{t`Behind`}</Badge> : <Badge tone="done">{t`Online`}</Badge>;
}

function Fleet({ fleet }: { fleet: Schema<"Membership"> }) {
  const role = fleet.watching ? t`It watches the others.` : t`It is a worker, and watches no other.`;
  return (
    <div className="machine-row">
      <div className="grow">
        <div className="row">
          <Network />
          <strong>{t`In a fleet as ${{ name: fleet.name }}`}</strong>
          {!fleet.connected && <Badge tone="attention">{t`Connecting`}</Badge>}
        </div>
        <p className="muted">{said(fleet, "problem") ?? `${fleet.url} · ${role}`}</p>
      </div>
      <div className="row">
        <Button onClick={() => openJoinFleet(fleet)}>{t`Join again…`}</Button>
        <Button onClick={confirmLeave}>{t`Leave…`}</Button>
      </div>
    </div>
  );
}

function Agents({ machine }: { machine: Machine }) {
  const { data } = useGet("providers", { machine: machine.id });
  const agents = data?.filter(
    ({ installed, launchable, takes_command }) => installed && launchable && !takes_command,
  );
  return (
    <ul className="machine-row machine-agents" aria-label={t`Agents on ${{ machine: machine.name }}`}>
      <li className="muted">{t`Agents`}</li>
      {agents?.map(({ name, title }) => (
        <li key={name}>
          <Badge>{title}</Badge>
        </li>
      ))}
    </ul>
  );
}

function seconds(value: number | null | undefined): string {
  if (value == null) return "–";
  return value < 1 ? formatMilliseconds(value * 1000) : formatDuration(value);
}

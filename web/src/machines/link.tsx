/** What the rest of the dashboard needs to know of links: which machines are behind, and how to reconnect one. */
import { t } from "@lingui/core/macro";
import { RefreshCw } from "lucide-react";
import { create } from "zustand";
import { api } from "../api/client";
import type { Machine } from "../api/types";
import { said } from "../i18n/said";
import { onEvent } from "../state/events";
import { useStore } from "../state/store";
import { GRACE_MS } from "../sync/connection";
import { Button } from "../ui/Button";
import { attempt } from "../ui/toast";

/** The machines that have been behind for longer than the grace period. */
export const useLate = create(() => ({ machines: [] as string[] }));
const graceTimers = new Map<string, number>();

/** The machines in order, with this one first. */
export function sortedMachines(machines: Record<string, Machine>): Machine[] {
  const isFar = ({ link }: Machine) => Number(link !== "local");
  return Object.values(machines).sort(
    (a, b) => isFar(a) - isFar(b) || a.name.localeCompare(b.name, undefined, { numeric: true }),
  );
}

/** Whether a machine's link is down, and not just for a moment. */
export function useIsCutOff(id: string): boolean {
  const state = useStore(({ machines }) => machines[id]?.state);
  const isLate = useLate(({ machines }) => machines.includes(id));
  return state === "offline" || (state === "connecting" && isLate);
}

export function ReconnectMachine({ id }: { id: string }) {
  const isCutOff = useIsCutOff(id);
  async function reconnect() {
    const machine = await api.post("machines/{machine}/reconnect", { path: { machine: id } });
    const problem = said(machine, "problem");
    if (machine.state !== "online" && problem) throw new Error(problem);
  }
  return (
    isCutOff && (
      <Button icon={RefreshCw} variant="primary" onClick={() => attempt(reconnect())}>
        {t`Reconnect`}
      </Button>
    )
  );
}

function review(id: string): void {
  const machine = useStore.getState().machines[id];
  if (machine?.state === "connecting" || machine?.lagging) {
    const raise = () => useLate.setState(({ machines }) => ({ machines: [...machines, id] }));
    if (!graceTimers.has(id)) graceTimers.set(id, setTimeout(raise, GRACE_MS));
  } else if (graceTimers.has(id)) {
    clearTimeout(graceTimers.get(id));
    graceTimers.delete(id);
    useLate.setState(({ machines }) => ({ machines: machines.filter((other) => other !== id) }));
  }
}

onEvent((event) => {
  if (event.type === "machine") review(event.machine.id);
  if (event.type === "machine_removed") review(event.machine);
  if (event.type === "snapshot")
    [...graceTimers.keys(), ...event.machines.map(({ id }) => id)].forEach(review);
});

import { useEffect, useState } from "react";
import type { Machine } from "../api/types";
import { useGet } from "../api/useGet";
import { onEvent } from "../state/events";

export type Measure = Pick<Machine, "latency" | "lag">;

/** Each link's latency and lag. They change too often for the log, and so are not in the store. */
export function useMeasures(): Record<string, Measure> {
  const first = useGet("machines", {}).data ?? [];
  const [later, setLater] = useState<Record<string, Measure>>({});
  useEffect(
    () =>
      onEvent((event) => event.type === "link" && setLater((all) => ({ ...all, [event.machine]: event }))),
    [],
  );
  return { ...Object.fromEntries(first.map((machine) => [machine.id, machine])), ...later };
}

import { t } from "@lingui/core/macro";
import { useId } from "react";
import { useStore } from "../state/store";
import { sortedMachines } from "./link";

export function MachinePicker({ value, onChange }: { value: string; onChange: (machine: string) => void }) {
  const id = useId();
  const machines = sortedMachines(useStore((state) => state.machines));
  const isGone = machines.every((machine) => machine.id !== value);
  if (machines.length < 2 && !isGone) return null;
  return (
    <div className="field">
      <label htmlFor={id}>{t`Machine`}</label>
      <select id={id} className="input" value={value} onChange={(event) => onChange(event.target.value)}>
        {isGone && <option value={value}>{t`A machine that was removed`}</option>}
        {machines.map(({ id, name, state }) => (
          <option key={id} value={id} disabled={state !== "online"}>
            {state === "online" ? name : t`${name} (out of reach)`}
          </option>
        ))}
      </select>
    </div>
  );
}

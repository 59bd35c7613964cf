import { useState } from "react";
import { useGet } from "../api/useGet";
import { useStore } from "../state/store";

/** A machine's list, fetched again when one of its sessions changes state, and after each `refresh`. */
export function useListing<T>(machine: string, path: string) {
  const [count, setCount] = useState(0);
  const states = useStore(({ sessions }) =>
    Object.values(sessions)
      .filter((session) => session.machine === machine)
      .map(({ id, state, name }) => `${id} ${state} ${name}`)
      .join(),
  );
  return { ...useGet<T[]>(path, {}, `${count} ${states}`), refresh: () => setCount((last) => last + 1) };
}

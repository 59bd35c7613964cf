import { useState } from "react";
import type { Options, Route } from "../api/routes";
import { useGet } from "../api/useGet";
import { useStore } from "../state/store";

/** A machine's list, fetched again when one of its sessions changes state, and after each `refresh`. */
export function useListing<R extends Route<"get">>(machine: string, route: R) {
  const [count, setCount] = useState(0);
  const states = useStore(({ sessions }) =>
    Object.values(sessions)
      .filter((session) => session.machine === machine)
      .map(({ id, state, name }) => `${id} ${state} ${name}`)
      .join(),
  );
  return {
    ...useGet(route, { machine } as Options<"get", R>, `${count} ${states}`),
    refresh: () => setCount((last) => last + 1),
  };
}

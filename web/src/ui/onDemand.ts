import { type ComponentType, createElement, use } from "react";
import { restComing } from "../i18n/language";
import { onEvent } from "../state/events";

const PROBE_MS = 10_000;

/**
 * A component whose code loads when it is first shown or, during a drop, once the daemon is back.
 * If it cannot be loaded even then, `standIn` takes its place; without one, rendering it throws.
 * After its `preload`, it shows at once.
 */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  standIn?: ComponentType<NoInfer<Props>>,
) {
  async function fetchCode(): Promise<{ default: ComponentType<Props> }> {
    for (;;) {
      // Some browsers never repeat an import that has failed, so none is tried in vain.
      while (!(await isReachable())) await caughtUp();
      try {
        const loaded = await load();
        await restComing; // its words
        return loaded;
      } catch (error) {
        if (!(await isReachable())) continue;
        if (standIn) return { default: standIn };
        throw error;
      }
    }
  }
  let code: ReturnType<typeof fetchCode> | undefined;
  function preload() {
    if (code) return code;
    const coming = fetchCode();
    // With these two fields, `use` reads a promise without suspending. It throws a failure itself.
    coming.then(
      (value) => Object.assign(coming, { status: "fulfilled", value }),
      () => {},
    );
    code = coming;
    return code;
  }
  return Object.assign((props: Props) => createElement(use(preload()).default, props), { preload });
}

function isReachable(): Promise<boolean> {
  return fetch("icon.svg", { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(PROBE_MS) }).then(
    ({ status }) => status < 500,
    () => false,
  );
}

function caughtUp(): Promise<void> {
  return new Promise((resolve) => {
    const stop = onEvent(({ type }) => {
      if (type !== "caught_up") return;
      stop();
      resolve();
    });
  });
}

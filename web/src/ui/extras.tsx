/** Parts of a screen that its first load leaves out. */
import { t } from "@lingui/core/macro";
import { type ComponentType, Suspense } from "react";
import { Dialog } from "./Dialog";
import { onDemand } from "./onDemand";

type Load<Props> = () => Promise<{ default: ComponentType<Props> }>;

/** A component that shows nothing until its code has come. */
export function extra<Props extends object>(load: Load<Props>): ComponentType<Props> {
  const Loaded = soon(onDemand(load, () => null));
  return (props) => (
    <Suspense>
      <Loaded {...props} />
    </Suspense>
  );
}

/** A dialog for `openDialog`, whose code comes later. */
export const extraDialog = <Props extends object>(load: Load<Props>) => soon(onDemand(load, Missing));

/** Fetches a part's code at the first touch or key, so that it is there should the connection drop later. */
function soon<Part extends { preload: () => unknown }>(part: Part): Part {
  for (const name of ["pointerdown", "keydown"]) addEventListener(name, part.preload, { once: true });
  return part;
}

function Missing() {
  return (
    <Dialog title={t`This view could not be shown`}>
      <p className="muted">{t`Roost may have been updated, or be out of reach. Your agents are not affected.`}</p>
    </Dialog>
  );
}

import { t } from "@lingui/core/macro";
import { LogIn } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { join } from "shlex";
import { api } from "../api/client";
import type { Schema, Session } from "../api/types";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { attempt } from "../ui/toast";

export const isWatchOnly = ({ external, state_source, capabilities }: Session) =>
  external && state_source === "status_file" && !capabilities.length;

export function TakeOver({ session: { id } }: { session: Session }) {
  const ask = () =>
    api
      .get("sessions/{id}/take-over", { path: { id } })
      .then((outside) => openDialog(<Confirmation id={id} outside={outside} />));
  return (
    <Button icon={LogIn} onClick={() => attempt(ask())}>
      {t`Take over…`}
    </Button>
  );
}

/** Asks before a take-over. It waits for the turn's end only while it is open, so closing it calls that off. */
function Confirmation({ id, outside }: { id: string; outside: Schema<"OutsideProcess"> }) {
  const { pid, terminal, args } = outside;
  const isWorking = useStore((state) => state.sessions[id]?.state === "working");
  const [waits, setWaits] = useState(false);
  const stopWaiting = useRef(() => {});
  useEffect(() => () => stopWaiting.current(), []);

  async function submit() {
    setWaits(true);
    await new Promise<void>((resolve) => {
      const look = () => useStore.getState().sessions[id]?.state !== "working" && resolve();
      stopWaiting.current = useStore.subscribe(look);
      look();
    });
    stopWaiting.current();
    setWaits(false);
    await api.post("sessions/{id}/take-over", { path: { id }, body: { pid } });
  }

  return (
    <FormDialog
      title={t`Take over this session?`}
      action={t`Take over`}
      danger
      stays={waits}
      onSubmit={submit}
    >
      <p>{t`Roost ends the agent in its terminal (${terminal}, process ${pid}), and resumes the conversation here.`}</p>
      <p className="muted">{t`A draft that was not sent in that terminal is lost.`}</p>
      {args.length > 0 && <p className="muted">{t`It keeps its options: ${{ options: join(args) }}`}</p>}
      {isWorking && (
        <p role="status">
          {waits
            ? t`Waiting for its turn to end. Keep this open.`
            : t`It is working. Roost lets this turn end first.`}
        </p>
      )}
    </FormDialog>
  );
}

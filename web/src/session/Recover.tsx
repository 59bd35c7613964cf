import { t } from "@lingui/core/macro";
import { PlugZap } from "lucide-react";
import { api } from "../api/client";
import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { attempt } from "../ui/toast";

/** Whether a session's agent runs under Roost on a machine in reach, while the daemon there does not follow it. */
export const isDetached = ({ state, external, state_source }: Session) =>
  state === "disconnected" && !external && state_source !== "link";

export function Recover({ session: { id, machine } }: { session: Session }) {
  return (
    <Button
      icon={PlugZap}
      title={t`Join this chat to its running agent again`}
      onClick={() => attempt(api.post("runtimes/{id}/recover", { machine, path: { id } }))}
    >
      {t`Recover`}
    </Button>
  );
}

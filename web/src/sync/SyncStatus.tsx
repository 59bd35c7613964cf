import { t } from "@lingui/core/macro";
import { RefreshCw, WifiOff } from "lucide-react";
import type { Session } from "../api/types";
import { ReconnectMachine, useLate } from "../machines/link";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { reconnect, useSync } from "./connection";

export function SyncBanner() {
  const { troubled, spent } = useSync();
  const late = useLate((state) => state.machines);
  const name = useStore((state) => state.machines[late[0] ?? ""]?.name ?? "");
  if (!troubled && !late.length) return null;
  const more = late.length - 1;
  const withMachines =
    more > 0 ? t`Catching up with ${name} and ${more} more…` : t`Catching up with ${name}…`;
  const catchingUp = troubled ? t`Catching up…` : withMachines;
  return (
    <div className="banner" data-tone="attention" role="status">
      <WifiOff />
      <p>
        <strong>{t`Live sync is having trouble.`}</strong>{" "}
        {spent ? t`Roost is out of reach, so this page may be out of date.` : catchingUp}
      </p>
    </div>
  );
}

/** A button that reconnects this page or else, with a session, the link to its machine. */
export function ReconnectButton({ session }: { session?: Session }) {
  const spent = useSync((sync) => sync.spent);
  if (session && !spent) return <ReconnectMachine id={session.machine} />;
  return (
    spent && (
      <Button icon={RefreshCw} variant="primary" onClick={reconnect}>
        {t`Reconnect`}
      </Button>
    )
  );
}

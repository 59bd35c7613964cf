import { RefreshCw, WifiOff } from "lucide-react";
import type { Session } from "../api/types";
import { ReconnectMachine, useLate } from "../machines/link";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { reconnect, useSync } from "./connection";

export function SyncBanner() {
  const { troubled, spent } = useSync();
  const late = useLate((state) => state.machines);
  const name = useStore((state) => state.machines[late[0] ?? ""]?.name);
  if (!troubled && !late.length) return null;
  const machines = late.length > 1 ? `${name} and ${late.length - 1} more` : name;
  const catchingUp = troubled ? "Catching up…" : `Catching up with ${machines}…`;
  return (
    <div className="banner" data-tone="attention" role="status">
      <WifiOff />
      <p>
        <strong>Live sync is having trouble.</strong>{" "}
        {spent ? "Roost is out of reach, so this page may be out of date." : catchingUp}
      </p>
    </div>
  );
}

/** For this page's own connection or else, with a session, for the link to its machine. */
export function ReconnectButton({ session }: { session?: Session }) {
  const spent = useSync((sync) => sync.spent);
  if (session && !spent) return <ReconnectMachine id={session.machine} />;
  return (
    spent && (
      <Button icon={RefreshCw} variant="primary" onClick={reconnect}>
        Reconnect
      </Button>
    )
  );
}

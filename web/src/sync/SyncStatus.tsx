import { RefreshCw, WifiOff } from "lucide-react";
import { Button } from "../ui/Button";
import { reconnect, useSync } from "./connection";

export function SyncBanner() {
  const { troubled, spent } = useSync();
  if (!troubled) return null;
  return (
    <div className="banner" data-tone="attention" role="status">
      <WifiOff />
      <p>
        <strong>Live sync is having trouble.</strong>{" "}
        {spent ? "Roost is out of reach, so this page may be out of date." : "Catching up…"}
      </p>
    </div>
  );
}

export function ReconnectButton() {
  const spent = useSync((sync) => sync.spent);
  return (
    spent && (
      <Button icon={RefreshCw} variant="primary" onClick={reconnect}>
        Reconnect
      </Button>
    )
  );
}

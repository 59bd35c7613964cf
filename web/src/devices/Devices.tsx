import { QrCode } from "lucide-react";
import { useEffect, useState } from "react";
import { api } from "../api/client";
import type { Schema } from "../api/types";
import { useGet } from "../api/useGet";
import { SettingRow } from "../settings/SettingRow";
import { Age } from "../ui/Age";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { confirm, openDialog } from "../ui/Dialog";
import { formatTime } from "../ui/format";
import { attempt } from "../ui/toast";
import { PairingDialog } from "./PairingDialog";

type Device = Schema<"Device">;

/** No event tells of a device's coming and going. */
const REFRESH_MS = 10_000;

export function Devices() {
  const [version, setVersion] = useState(0);
  const { data: devices, error } = useGet("devices", {}, version);
  const refresh = () => setVersion((last) => last + 1);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setVersion((last) => last + 1), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);

  async function pair() {
    const pairing = await api.post("pairings");
    openDialog(<PairingDialog pairing={pairing} onClose={refresh} again={() => attempt(pair())} />);
  }
  function revoke({ id, name, current }: Device) {
    confirm(
      current ? "Sign out this device?" : `Revoke ${name}?`,
      "Its open pages close at once and its push notifications end. It needs a new link to come back.",
      current ? "Sign out" : "Revoke",
      () => api.delete("devices/{device}", { path: { device: id } }).then(refresh),
    );
  }

  return (
    <>
      <SettingRow
        title="Pair a device"
        text={error ?? "A QR code that signs in one phone or computer, once."}
      >
        <Button icon={QrCode} onClick={() => attempt(pair())}>
          Show the code
        </Button>
      </SettingRow>
      {devices?.map((device) => (
        <SettingRow
          key={device.id}
          title={
            <>
              {device.name} {device.current && <Badge>This device</Badge>}
              {device.connected && !device.current && <Badge tone="done">Connected</Badge>}
            </>
          }
          text={
            <>
              Added {formatTime(device.created_at)}
              {!device.current && !device.connected && (
                <>
                  , seen <Age since={device.seen_at} /> ago
                </>
              )}
            </>
          }
        >
          <Button onClick={() => revoke(device)}>{device.current ? "Sign out…" : "Revoke…"}</Button>
        </SettingRow>
      ))}
    </>
  );
}

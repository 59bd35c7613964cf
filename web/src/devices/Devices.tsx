import { ph, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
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

/** How often the list is fetched. No event tells of a device's coming and going. */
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
    const ways = await api.get("ways");
    openDialog(<PairingDialog ways={ways} first={await api.post("pairings")} onClose={refresh} />);
  }
  function revoke({ id, name, current }: Device) {
    confirm(
      current ? t`Sign out this device?` : t`Revoke ${name}?`,
      t`Its open pages close at once and its push notifications end. It needs a new link to come back.`,
      current ? t`Sign out` : t`Revoke`,
      () => api.delete("devices/{device}", { path: { device: id } }).then(refresh),
    );
  }

  return (
    <>
      <SettingRow
        title={t`Pair a device`}
        text={error ?? t`A QR code that signs in one phone or computer, once.`}
      >
        <Button icon={QrCode} onClick={() => attempt(pair())}>
          {t`Show the code`}
        </Button>
      </SettingRow>
      {devices?.map((device) => (
        <SettingRow
          key={device.id}
          title={
            <>
              {device.name} {device.current && <Badge>{t`This device`}</Badge>}
              {device.connected && !device.current && <Badge tone="done">{t`Connected`}</Badge>}
            </>
          }
          text={
            device.current || device.connected ? (
              t`Added ${{ time: formatTime(device.created_at) }}`
            ) : (
              <Trans>
                Added {ph({ time: formatTime(device.created_at) })}, seen <Age since={device.seen_at} /> ago
              </Trans>
            )
          }
        >
          <Button onClick={() => revoke(device)}>{device.current ? t`Sign out…` : t`Revoke…`}</Button>
        </SettingRow>
      ))}
    </>
  );
}

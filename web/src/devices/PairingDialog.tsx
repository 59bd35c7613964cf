import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import "./devices.css";
import { TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import type { Schema } from "../api/types";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";

interface Props {
  pairing: Schema<"Pairing">;
  again: () => Promise<unknown>;
  onClose: () => void;
}

export function PairingDialog({ pairing, again, onClose }: Props) {
  const [expired, setExpired] = useState(false);
  useEffect(() => onClose, [onClose]);
  useEffect(() => {
    const left = (pairing.expires_at - useStore.getState().clockOffset) * 1000 - Date.now();
    const timer = setTimeout(() => setExpired(true), left);
    return () => clearTimeout(timer);
  }, [pairing]);

  return (
    <Dialog title={t`Pair a device`} className="pairing">
      {!pairing.reachable && (
        <div className="banner" data-tone="attention">
          <TriangleAlert />
          <p>
            <Trans>
              Only this machine can open this link. For a phone, put Roost behind HTTPS and start it with{" "}
              <code>--public-url</code>, as docs/phone.md shows.
            </Trans>
          </p>
        </div>
      )}
      {expired ? (
        <p role="status">{t`This code has expired.`}</p>
      ) : (
        <>
          <img src={pairing.qr} alt={t`QR code of the pairing link`} />
          <p className="muted">{t`Scan it with the other device. It works once, within five minutes.`}</p>
          <div className="row">
            <code className="grow">{pairing.url}</code>
            <CopyButton text={pairing.url} label={t`Copy the link`} />
          </div>
        </>
      )}
      <div className="dialog-actions">
        <Button onClick={again}>{t`New code`}</Button>
      </div>
    </Dialog>
  );
}

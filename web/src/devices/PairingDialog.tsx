import { t } from "@lingui/core/macro";
import "./devices.css";
import { TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import { api } from "../api/client";
import type { Schema } from "../api/types";
import { said } from "../i18n/said";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { attempt } from "../ui/toast";
import { type Via, WayChooser, wayName } from "./WayChooser";

interface Props {
  ways: Schema<"Ways">;
  first: Schema<"Pairing">;
  onClose: () => void;
}

/** The code that signs in one device. Where no phone could open it, the choice of a way in comes first. */
export function PairingDialog({ ways, first, onClose }: Props) {
  const [pairing, setPairing] = useState(first);
  const [isChoosing, setChoosing] = useState(!first.reachable);
  useEffect(() => onClose, [onClose]);
  const { way } = pairing;

  const renew = async () => setPairing(await api.post("pairings"));
  async function choose(via: Via) {
    await api.post("ways", { body: { via } });
    await renew();
    setChoosing(false);
  }

  return (
    <Dialog title={t`Pair a device`} className="pairing" stays={isChoosing}>
      {way.problem && <Warning text={`${wayName(way.via)}: ${said(way, "problem")}`} />}
      {isChoosing ? (
        <WayChooser offers={ways.offers} chosen={way} choose={choose} back={() => setChoosing(false)} />
      ) : (
        <>
          {!pairing.reachable && <Warning text={t`Only this machine can open this link.`} />}
          <Code key={pairing.url} pairing={pairing} />
          {way.url && <About way={way} />}
          <div className="dialog-actions">
            {ways.can_change && (
              <Button onClick={() => setChoosing(true)}>
                {way.via === "none" ? t`Choose a way in…` : t`Change or close the way in…`}
              </Button>
            )}
            <Button onClick={() => attempt(renew())}>{t`New code`}</Button>
          </div>
        </>
      )}
    </Dialog>
  );
}

function Warning({ text }: { text: string }) {
  return (
    <div className="banner" data-tone="attention">
      <TriangleAlert />
      <p>{text}</p>
    </div>
  );
}

function Code({ pairing }: { pairing: Schema<"Pairing"> }) {
  const [expired, setExpired] = useState(false);
  useEffect(() => {
    const left = (pairing.expires_at - useStore.getState().clockOffset) * 1000 - Date.now();
    const timer = setTimeout(() => setExpired(true), left);
    return () => clearTimeout(timer);
  }, [pairing]);

  if (expired) return <p role="status">{t`This code has expired.`}</p>;
  return (
    <>
      {pairing.reachable && <img src={pairing.qr} alt={t`QR code of the pairing link`} />}
      <p className="muted">
        {pairing.reachable
          ? t`Scan it with the other device. It works once, within five minutes.`
          : t`It works once, within five minutes.`}
      </p>
      <div className="row">
        <code className="grow">{pairing.url}</code>
        <CopyButton text={pairing.url} label={t`Copy the link`} />
      </div>
    </>
  );
}

function About({ way }: { way: Schema<"WayIn"> }) {
  return (
    <section className="way-in">
      <strong>{wayName(way.via)}</strong>
      {said(way, "notes").map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
      {way.fingerprint && <code className="fingerprint">{way.fingerprint}</code>}
    </section>
  );
}

import { t } from "@lingui/core/macro";
import { useState } from "react";
import { errorText } from "../api/client";
import type { Schema } from "../api/types";
import { said } from "../i18n/said";
import { Button } from "../ui/Button";

export type Via = Schema<"WayChoice">["via"];

export const wayName = (via: Via) =>
  ({
    tailscale: t`Tailscale`,
    lan: t`Local network`,
    cloudflared: t`Cloudflare tunnel`,
    none: t`No way in`,
  })[via];

interface Props {
  offers: Schema<"WayOffer">[];
  chosen: Schema<"WayIn">;
  choose: (via: Via) => Promise<void>;
  back: () => void;
}

/** The ways by which a phone could reach this machine. Picking one opens nothing until it is confirmed. */
export function WayChooser({ offers, chosen, choose, back }: Props) {
  const [picked, setPicked] = useState<Via>();
  const [status, setStatus] = useState<{ busy?: boolean; error?: string }>({});
  const rows = offers.map((offer) => ({
    via: offer.via,
    text: said(offer, offer.obstacle ? "obstacle" : "text"),
    isMissing: !!offer.obstacle,
  }));
  if (chosen.via !== "none") {
    rows.push({ via: "none", text: t`Devices that came in by it are cut off at once.`, isMissing: false });
  }

  async function confirm(via: Via) {
    setStatus({ busy: true });
    await choose(via).catch((error) => setStatus({ error: errorText(error) }));
  }

  return (
    <>
      <fieldset className="ways" disabled={status.busy}>
        <legend>{t`How should a phone reach this machine? Whoever signs in can run commands as you.`}</legend>
        {rows.map(({ via, text, isMissing }) => (
          <label key={via}>
            <input
              type="radio"
              name="way"
              disabled={isMissing}
              checked={picked === via}
              onChange={() => setPicked(via)}
            />
            <strong>{wayName(via)}</strong>
            <span className="muted">{text}</span>
          </label>
        ))}
      </fieldset>
      {status.error && (
        <p className="error-text" role="alert">
          {status.error}
        </p>
      )}
      <div className="dialog-actions">
        <Button disabled={status.busy} onClick={back}>
          {chosen.url ? t`Back to the code` : t`Show the link only`}
        </Button>
        <Button variant="primary" disabled={!picked} onClick={() => picked && confirm(picked)}>
          {picked === "none" ? t`Close the way in` : status.busy ? t`Opening…` : t`Open this way`}
        </Button>
      </div>
    </>
  );
}

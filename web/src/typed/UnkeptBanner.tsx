import { t } from "@lingui/core/macro";
import { HardDrive } from "lucide-react";
import { useEffect, useState } from "react";
import { useStore as useVanilla } from "zustand";
import { typed } from "./store";

/** How long the banner stays once nothing is unkept, so that it does not blink with each word of a draft. */
const LINGER_MS = 10_000;

/** Says that the browser refuses to store what is typed. */
export function UnkeptBanner() {
  const isRefused = useVanilla(typed.state, ({ unkept }) => unkept.length > 0);
  const [lingers, setLingers] = useState(false);
  useEffect(() => {
    if (isRefused) return setLingers(true);
    const timer = setTimeout(() => setLingers(false), LINGER_MS);
    return () => clearTimeout(timer);
  }, [isRefused]);
  return (
    lingers && (
      <div className="banner" data-tone="attention" role="status">
        <HardDrive />
        <p>
          <strong>{t`This browser's storage is full or switched off.`}</strong>{" "}
          {t`Text that has not reached Roost is lost if you close this tab.`}
        </p>
      </div>
    )
  );
}

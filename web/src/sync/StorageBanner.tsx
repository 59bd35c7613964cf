import { t } from "@lingui/core/macro";
import { Check, HardDrive } from "lucide-react";
import { api } from "../api/client";
import { said } from "../i18n/said";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { formatTime } from "../ui/format";
import { attempt } from "../ui/toast";

/** Says that the daemon cannot store what happens, while that lasts; or that it has rebuilt its database. */
export function StorageBanner() {
  const storage = useStore((state) => state.storage);
  if (storage?.failure)
    return (
      <div className="banner" data-tone="attention" role="status">
        <HardDrive />
        <p>
          <strong>{said(storage, "failure")}</strong> {t`Agents keep working.`}{" "}
          {storage.is_lossy
            ? t`This page may be behind, and will catch up.`
            : t`Approvals work, but queues wait.`}
        </p>
      </div>
    );
  if (!storage?.recovery) return null;
  const when = formatTime(storage.recovery.at);
  return (
    <div className="banner" data-tone="done" role="status">
      <Check />
      <p>
        <strong>{when}:</strong> {said(storage.recovery, "text")}
      </p>
      <Button onClick={() => attempt(api.delete("doctor/recovery"))}>{t`Dismiss`}</Button>
    </div>
  );
}

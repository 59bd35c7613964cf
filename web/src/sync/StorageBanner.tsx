import { Check, HardDrive } from "lucide-react";
import { api } from "../api/client";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { attempt } from "../ui/toast";

/** Says that the daemon cannot store what happens, while that lasts; or that it has rebuilt its database. */
export function StorageBanner() {
  const storage = useStore((state) => state.storage);
  if (storage?.failure)
    return (
      <div className="banner" data-tone="attention" role="status">
        <HardDrive />
        <p>
          <strong>{storage.failure}</strong> Agents keep working.{" "}
          {storage.is_lossy
            ? "This page may be behind, and will catch up."
            : "Approvals work, but queues wait."}
        </p>
      </div>
    );
  if (!storage?.recovery) return null;
  const when = new Date(storage.recovery.at * 1000).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return (
    <div className="banner" data-tone="done" role="status">
      <Check />
      <p>
        <strong>{when}:</strong> {storage.recovery.text}
      </p>
      <Button onClick={() => attempt(api.delete("doctor/recovery"))}>Dismiss</Button>
    </div>
  );
}

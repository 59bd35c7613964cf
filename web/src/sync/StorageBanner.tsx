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
          <strong>Roost cannot save. Your agents keep working.</strong>{" "}
          {storage.is_lossy
            ? "This page may be out of date, and catches up by itself."
            : "You can watch them and answer approvals, but queues wait."}{" "}
          {storage.failure}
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
        <strong>Recovered on {when}.</strong> {storage.recovery.text}
      </p>
      <Button onClick={() => attempt(api.delete("doctor/recovery"))}>Dismiss</Button>
    </div>
  );
}

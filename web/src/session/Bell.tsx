import { Bell as BellIcon, BellOff } from "lucide-react";
import type { Session } from "../api/types";
import { mark } from "../state/actions";
import { useStore } from "../state/store";
import { IconButton } from "../ui/Button";

export function Bell({ session }: { session: Session }) {
  const muted = useStore((state) => state.marks[session.id]?.muted ?? false);
  return (
    <IconButton
      icon={muted ? BellOff : BellIcon}
      label={muted ? "Unmute notifications" : "Mute notifications"}
      onClick={() => mark(session.id, { muted: !muted })}
    />
  );
}

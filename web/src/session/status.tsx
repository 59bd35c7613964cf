import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CirclePause,
  CircleStop,
  Hand,
  LoaderCircle,
  type LucideIcon,
  Unplug,
} from "lucide-react";
import type { Attention, Session } from "../api/types";
import { attentionFor } from "../state/selectors";
import { useStore } from "../state/store";
import type { Tone } from "../ui/Badge";

export interface Status {
  label: string;
  tone: Tone;
  /** Each status has its own shape, so colour is never the only sign. */
  icon: LucideIcon;
}

const BLOCKED = { tool: "Needs approval", question: "Has a question", plan: "Plan to review" };

export function statusOf(session: Session, attention?: Attention): Status {
  const approval = session.approvals[0];
  if (session.state === "disconnected") return { label: "Disconnected", tone: "error", icon: Unplug };
  if (approval || session.state === "blocked") {
    return { label: approval ? BLOCKED[approval.kind] : "Needs input", tone: "attention", icon: Hand };
  }
  if (session.state === "working") return { label: "Working", tone: "working", icon: LoaderCircle };
  if (session.state === "starting") return { label: "Starting", tone: "neutral", icon: CircleDashed };
  if (session.end_reason === "lost") return { label: "Interrupted", tone: "error", icon: Unplug };
  if (session.failure) return { label: "Error", tone: "error", icon: CircleAlert };
  if (session.hold?.stalled) {
    return {
      label: session.paused ? "Queue stalled" : "Message stuck",
      tone: "attention",
      icon: CirclePause,
    };
  }
  if (attention?.reason === "completed") return { label: "Done", tone: "done", icon: CircleCheck };
  if (session.state === "unknown") return { label: "Unknown", tone: "neutral", icon: CircleHelp };
  if (session.state === "idle") return { label: "Idle", tone: "neutral", icon: Circle };
  return { label: session.end_reason === "stopped" ? "Stopped" : "Ended", tone: "neutral", icon: CircleStop };
}

export function useStatus(session: Session): Status {
  return statusOf(
    session,
    useStore((state) => attentionFor(state, session.id)),
  );
}

export function StatusIcon({ status: { icon: Icon, tone } }: { status: Status }) {
  return <Icon className={Icon === LoaderCircle ? "toned spin" : "toned"} data-tone={tone} />;
}

import { t } from "@lingui/core/macro";
import {
  AlarmClock,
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
import { formatMoment } from "../ui/format";

export interface Status {
  label: string;
  tone: Tone;
  /** The status's own shape, so that colour is never the only sign. */
  icon: LucideIcon;
}

const waitNames = () => ({
  tool: t`Needs approval`,
  question: t`Has a question`,
  plan: t`Plan to review`,
  dialog: t`Needs a decision`,
  form: t`Form to fill in`,
});

export function statusOf(session: Session, reason?: Attention["reason"]): Status {
  const approval = session.approvals[0];
  if (session.state === "disconnected") return { label: t`Disconnected`, tone: "error", icon: Unplug };
  if (approval || session.state === "blocked") {
    return { label: approval ? waitNames()[approval.kind] : t`Needs input`, tone: "attention", icon: Hand };
  }
  if (session.state === "working") return { label: t`Working`, tone: "working", icon: LoaderCircle };
  if (session.state === "starting") return { label: t`Starting`, tone: "neutral", icon: CircleDashed };
  if (session.continuation) {
    const time = formatMoment(session.continuation.at);
    return { label: t`Continues ${time}`, tone: "neutral", icon: AlarmClock };
  }
  if (session.out_of_tries) return { label: t`Out of tries`, tone: "error", icon: CircleAlert };
  if (session.end_reason === "lost") return { label: t`Interrupted`, tone: "error", icon: Unplug };
  if (session.failure) return { label: t`Error`, tone: "error", icon: CircleAlert };
  if (session.hold?.stalled) {
    return {
      label: session.paused ? t`Queue stalled` : t`Message stuck`,
      tone: "attention",
      icon: CirclePause,
    };
  }
  if (reason === "completed") return { label: t`Done`, tone: "done", icon: CircleCheck };
  if (session.state === "unknown") return { label: t`Unknown`, tone: "neutral", icon: CircleHelp };
  if (session.state === "idle") return { label: t`Idle`, tone: "neutral", icon: Circle };
  return {
    label: session.end_reason === "stopped" ? t`Stopped` : t`Ended`,
    tone: "neutral",
    icon: CircleStop,
  };
}

const sourceNames = (): Record<string, string> => ({
  process: t`the agent's process`,
  api: t`the agent's API`,
  bridge: t`the agent's bridge`,
  hooks: t`the agent's hooks`,
  osc7501: "OSC 7501", // untranslated
  status_file: t`the agent's status file`,
  herdr: "Herdr", // untranslated
  title: t`the terminal's title`,
  screen: t`the agent's screen`,
  runtime: t`its runtime`,
  link: t`the link to its machine`,
});

/** The channel that told the session's state. Another machine's may be unknown here. */
export const sourceOf = ({ state_source }: Session) => sourceNames()[state_source] ?? state_source;

export function useStatus(session: Session): Status {
  return statusOf(
    session,
    useStore((state) => attentionFor(state, session.id)?.reason),
  );
}

export function StatusIcon({ status: { icon: Icon, tone } }: { status: Status }) {
  return <Icon className={Icon === LoaderCircle ? "toned spin" : "toned"} data-tone={tone} />;
}

import { plural } from "@lingui/core/macro";
import { Layers } from "lucide-react";
import type { Session } from "../api/types";
import { Badge } from "../ui/Badge";
import { extra } from "../ui/extras";

const Progress = extra(() => import("./Progress"));

/** What a session has under way beside its conversation: its to-do list, commands and subagents. */
export function Background({ session }: { session: Session }) {
  const { todos, background, finished } = session;
  return todos.length + background.length + finished.length > 0 && <Progress session={session} />;
}

export function BackgroundBadge({ session: { background } }: { session: Session }) {
  if (!background.length) return null;
  return (
    <Badge icon={Layers} title={background.map(({ text }) => text).join("\n")}>
      {plural({ count: background.length }, { other: "# in background" })}
    </Badge>
  );
}

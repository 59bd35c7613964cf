import { Info } from "lucide-react";
import type { Session } from "../api/types";
import { said } from "../i18n/said";
import { machineName, providerOf, shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { IconButton } from "../ui/Button";
import { formatCount, formatTime } from "../ui/format";
import { Popover } from "../ui/Popover";
import { supportText } from "./support";

export function SessionInfo({ session }: { session: Session }) {
  return (
    <Popover label="Session info" trigger={<IconButton icon={Info} label="Session info" />}>
      <Facts session={session} />
    </Popover>
  );
}

function Facts({ session }: { session: Session }) {
  const state = useStore();
  const provider = providerOf(state, session);
  const { usage } = session;
  const facts = {
    Agent: provider ? said(provider, "title") : session.provider,
    Support: provider && supportText(provider),
    State: session.state + (session.state_source && `, according to ${session.state_source}`),
    Machine: machineName(state, session),
    Folder: shortPath(state, session.cwd, session.machine),
    Branch: session.branch,
    Worktree: session.worktree && shortPath(state, session.worktree, session.machine),
    Arguments: session.args.join(" "),
    Model: session.model,
    Mode: session.mode,
    Tokens:
      usage &&
      `${formatCount(usage.input_tokens)} in, ${formatCount(usage.output_tokens)} out, ${formatCount(usage.cached_tokens)} cached`,
    Started: formatTime(session.created_at),
    Process: session.pid,
    "Session id": session.id,
    "Agent's id": session.native_id,
    "Records skipped": session.skipped_records,
  };
  return (
    <div className="stack">
      <dl className="facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            !!value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {provider &&
        said(provider, "notes").map((note) => (
          <p key={note} className="muted">
            {note}
          </p>
        ))}
    </div>
  );
}

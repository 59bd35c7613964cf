import { t } from "@lingui/core/macro";
import { Info } from "lucide-react";
import type { Session } from "../api/types";
import { said } from "../i18n/said";
import { machineName, providerOf, shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { IconButton } from "../ui/Button";
import { formatCount, formatTime } from "../ui/format";
import { Popover } from "../ui/Popover";
import { sourceOf } from "./status";
import { supportText } from "./support";

export function SessionInfo({ session }: { session: Session }) {
  return (
    <Popover label={t`Session info`} trigger={<IconButton icon={Info} label={t`Session info`} />}>
      <Facts session={session} />
    </Popover>
  );
}

const stateNames = (): Record<Session["state"], string> => ({
  starting: t`starting`,
  idle: t`idle`,
  working: t`working`,
  blocked: t`blocked`,
  unknown: t`unknown`,
  disconnected: t`disconnected`,
  ended: t`ended`,
});

function Facts({ session }: { session: Session }) {
  const state = useStore();
  const provider = providerOf(state, session);
  const { usage } = session;
  const source = sourceOf(session);
  const stateName = stateNames()[session.state];
  const facts = [
    [t`Agent`, provider ? said(provider, "title") : session.provider],
    [t`Support`, provider && supportText(provider)],
    [t`State`, source ? t`${stateName}, according to ${source}` : stateName],
    [t`Machine`, machineName(state, session)],
    [t`Folder`, shortPath(state, session.cwd, session.machine)],
    [t`Branch`, session.branch],
    [t`Worktree`, session.worktree && shortPath(state, session.worktree, session.machine)],
    [t`Arguments`, session.args.join(" ")],
    [t`Model`, session.model],
    [t`Mode`, session.mode],
    [
      t`Tokens`,
      usage &&
        t`${{ input: formatCount(usage.input_tokens) }} in, ${{ output: formatCount(usage.output_tokens) }} out, ${{ cached: formatCount(usage.cached_tokens) }} cached`,
    ],
    [t`Started`, formatTime(session.created_at)],
    [t`Process`, session.pid],
    [t`Session id`, session.id],
    [t`Agent's id`, session.native_id],
    [t`Records skipped`, session.skipped_records],
  ] as const;
  return (
    <div className="stack">
      <dl className="facts">
        {facts.map(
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

import { t } from "@lingui/core/macro";
import type { Session } from "../api/types";
import ContextDetails from "../session/ContextDetails";
import { agentTitle, isLive, machineName } from "../state/selectors";
import { useStore } from "../state/store";

/** The plans' limits: for each agent on each machine, as its most recently active session tells them. */
export function Limits() {
  const state = useStore();
  const now = Date.now() / 1000 + state.clockOffset;
  const plans = new Map<string, Session>();
  for (const session of Object.values(state.sessions).sort((a, b) => a.active_at - b.active_at)) {
    const limits = session.limits.filter(({ resets_at }) => !resets_at || resets_at > now);
    if (isLive(session) && limits.length) {
      const account = JSON.stringify([session.provider, session.machine, session.home_variables]);
      plans.set(account, { ...session, limits });
    }
  }
  if (!plans.size) return null;
  return (
    <section className="usage-limits" aria-label={t`Plan limits`}>
      {[...plans.keys()].sort().map((account) => {
        const session = plans.get(account) as Session;
        return (
          <div key={account} className="card stack">
            <h2 className="row">
              {agentTitle(state, session)}
              <span className="muted truncate">{machineName(state, session)}</span>
            </h2>
            <ContextDetails context={null} limits={session.limits} />
          </div>
        );
      })}
    </section>
  );
}

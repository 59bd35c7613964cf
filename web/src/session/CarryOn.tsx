import { t } from "@lingui/core/macro";
import { AlarmClock, Play } from "lucide-react";
import type { Session } from "../api/types";
import { cancelContinuation, carryOn, continueAtReset } from "../state/actions";
import { canCarryOn, canSkip } from "../state/selectors";
import { Button } from "../ui/Button";

interface Props {
  sessions: Session[];
  /** Resume and Skip are left to the queue, which has its own. */
  besideQueue?: boolean;
}

/** The ways to get sessions going again, now or later. Each button acts on those that it suits. */
export default function CarryOn({ sessions, besideQueue }: Props) {
  const able = sessions.filter(canCarryOn);
  const planned = able.filter((each) => each.continuation);
  const limited = able.filter(
    ({ unfinished, continuation, failure }) =>
      unfinished && !continuation && (failure?.resets_at ?? 0) > Date.now() / 1000,
  );
  const skippable = able.filter(canSkip);
  const each = (some: Session[], act: (session: Session) => unknown) => () => Promise.all(some.map(act));
  if (!able.length) return null;
  return (
    <div className="carry-on row wrap">
      {planned.length > 0 && (
        <Button
          variant="ghost"
          title={t`Cancel the planned try`}
          onClick={each(planned, ({ id }) => cancelContinuation(id))}
        >
          {t`Cancel`}
        </Button>
      )}
      {limited.length > 0 && (
        <Button
          icon={AlarmClock}
          title={t`Resumes once the limit has reset`}
          onClick={each(limited, ({ id }) => continueAtReset(id))}
        >
          {t`Continue then`}
        </Button>
      )}
      {!besideQueue && !planned.length && skippable.length > 0 && (
        <Button
          variant="ghost"
          title={t`Leaves the turn unfinished, and goes on with the queue`}
          onClick={each(skippable, (session) => carryOn(session, true))}
        >
          {t`Skip`}
        </Button>
      )}
      {!besideQueue && (
        <Button
          icon={Play}
          title={able.some((one) => one.unfinished) ? t`Has the agent finish its turn first` : undefined}
          onClick={each(able, (session) => carryOn(session))}
        >
          {planned.length === able.length ? t`Continue now` : able.length > 1 ? t`Resume all` : t`Resume`}
        </Button>
      )}
    </div>
  );
}

import { plural, t } from "@lingui/core/macro";
import { Bell as BellIcon, BellOff } from "lucide-react";
import { Link } from "wouter";
import { useShallow } from "zustand/shallow";
import type { Session } from "../api/types";
import { sessionUrl } from "../app/location";
import { mark } from "../state/actions";
import { sessionsInNeed, titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { IconButton } from "../ui/Button";
import { formatList } from "../ui/format";
import { Popover } from "../ui/Popover";
import { StatusIcon, useStatus } from "./status";

/** Who else needs the reader, and whether this session may call them. */
export function Bell({ session }: { session: Session }) {
  const muted = useStore((state) => state.marks[session.id]?.muted ?? false);
  const others = useStore(useShallow((state) => sessionsInNeed(state).filter(({ id }) => id !== session.id)));
  const label = formatList([
    t`Notifications`,
    ...(others.length ? [plural({ count: others.length }, { other: "# elsewhere" })] : []),
    ...(muted ? [t`muted here`] : []),
  ]);
  return (
    <Popover
      label={t`Notifications`}
      trigger={
        <IconButton
          className="bell"
          icon={muted ? BellOff : BellIcon}
          label={label}
          data-count={others.length || undefined}
        />
      }
    >
      <div className="bell-list">
        {others.map((other) => (
          <Caller key={other.id} session={other} />
        ))}
        {!others.length && <p className="menu-item muted">{t`No other session needs you.`}</p>}
        <hr />
        {!session.archived && (
          <button type="button" className="menu-item" onClick={() => mark(session.id, { muted: !muted })}>
            {muted ? t`Unmute this session` : t`Mute this session`}
          </button>
        )}
        <Link href="/settings" className="menu-item">
          {t`Sound, push and webhook…`}
        </Link>
      </div>
    </Popover>
  );
}

function Caller({ session }: { session: Session }) {
  const status = useStatus(session);
  return (
    <Link href={sessionUrl(session.id)} className="menu-item">
      <StatusIcon status={status} />
      <span className="grow truncate">{titleOf(session)}</span>
      <small className="muted">
        {status.label} <Age since={session.state_since} />
      </small>
    </Link>
  );
}

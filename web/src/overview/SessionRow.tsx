import { plural, t } from "@lingui/core/macro";
import { useLingui } from "@lingui/react";
import { BellOff, CircleAlert, Clock, Ellipsis, EyeOff, ListOrdered } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Session } from "../api/types";
import { SessionLink } from "../app/SessionLink";
import { failedCount, waitingCount } from "../composer/counts";
import { said } from "../i18n/said";
import { BackgroundBadge } from "../session/Background";
import { sessionCommands } from "../session/commands";
import { ChildMark } from "../session/Parent";
import { StatusIcon, useStatus } from "../session/status";
import { Whereabouts } from "../session/Whereabouts";
import { titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { formatCount, formatMoment } from "../ui/format";
import { LatePlainText } from "../ui/lateMarkdown";
import { Menu } from "../ui/Menu";

interface Props {
  session: Session;
  /** How many rows it stands under. */
  level: number;
  selected: boolean;
  onSelect: (ids: string[], selected: boolean) => void;
}

export const SessionRow = memo(({ session, level, selected, onSelect }: Props) => {
  useLingui(); // `memo` would keep it in the earlier language
  const status = useStatus(session);
  const marks = useStore((state) => state.marks[session.id]);
  const title = useStore(() => titleOf(session));
  const { usage } = session;
  const failed = useStore((state) => failedCount(state, session));
  const queued = useStore((state) => waitingCount(state, session));
  return (
    <li className="session-row" data-row data-level={level} data-selected={selected}>
      <input
        type="checkbox"
        aria-label={t`Select ${title}`}
        checked={selected}
        onChange={(event) => onSelect([session.id], event.target.checked)}
      />
      <div className="session-row-title row">
        {level > 0 && <ChildMark session={session} />}
        <SessionLink session={session.id} className="truncate">
          {title}
        </SessionLink>
        {marks?.hidden && <EyeOff role="img" aria-label={t`Hidden tab`} />}
        {marks?.muted && <BellOff role="img" aria-label={t`Muted`} />}
      </div>
      <Whereabouts session={session} isNested={level > 0} />
      <div className="session-row-status row toned" data-tone={status.tone}>
        <StatusIcon status={status} />
        {status.label}
        <span className="muted">{!session.continuation && <Age since={session.state_since} />}</span>
      </div>
      <p className="session-row-line truncate">{latestLine(session)}</p>
      <div className="session-row-counts row">
        <BackgroundBadge session={session} />
        {queued > 0 && <Badge icon={ListOrdered}>{plural({ count: queued }, { other: "# queued" })}</Badge>}
        {session.due_at && (
          <Badge icon={Clock} title={t`Timed message`}>
            {formatMoment(session.due_at)}
          </Badge>
        )}
        {failed > 0 && (
          <Badge tone="error" icon={CircleAlert}>
            {plural({ count: failed }, { other: "# failed" })}
          </Badge>
        )}
        {usage && (
          <span>{t`${{ amount: formatCount(usage.input_tokens + usage.output_tokens) }} tokens`}</span>
        )}
      </div>
      <Menu commands={() => sessionCommands(session)}>
        <IconButton icon={Ellipsis} label={t`Actions for ${title}`} />
      </Menu>
    </li>
  );
});

/** What it waits for, or else the last thing that it said. */
function latestLine(session: Session): ReactNode {
  const [approval] = session.approvals;
  const trouble = session.failure ?? (session.hold?.stalled ? session.hold : null);
  if (!approval) return said(session, "label") ?? (trouble ? said(trouble, "text") : session.last_line);
  const start = approval.text.slice(0, 400);
  const detail =
    start && approval.kind !== "tool" ? (
      <LatePlainText text={start} />
    ) : (
      start || said(approval, "description")
    );
  return (
    approval.questions[0]?.text ?? (
      <>
        {said(approval, "title")}: {detail}
      </>
    )
  );
}

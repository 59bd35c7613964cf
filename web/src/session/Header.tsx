import { t } from "@lingui/core/macro";
import { ChevronLeft, Ellipsis, X } from "lucide-react";
import { Link } from "wouter";
import type { Session } from "../api/types";
import { providerOf, titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { removeFromSplit } from "../tabs/arrange";
import { Age } from "../ui/Age";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { ContextMeter } from "./ContextMeter";
import { sessionCommands } from "./commands";
import { headerActions } from "./headerActions";
import { StatusIcon, sourceOf, useStatus } from "./status";
import { supportText } from "./support";
import { chooseView } from "./viewChoice";
import type { View } from "./views";
import { Whereabouts } from "./Whereabouts";

interface Props {
  session: Session;
  views: View[];
  view: View;
  split: boolean;
}

export function Header({ session, views, view, split }: Props) {
  const status = useStatus(session);
  const provider = useStore((state) => providerOf(state, session));
  return (
    <header className="session-header">
      <Link href="/" className="button ghost icon-only back" aria-label={t`Back to the inbox`}>
        <ChevronLeft />
      </Link>
      <h1 className="truncate" title={titleOf(session)}>
        {titleOf(session)}
      </h1>
      <div className="session-meta row">
        <span
          className="session-status row toned"
          data-tone={status.tone}
          data-planned={!!session.continuation}
          title={session.state_source && t`According to ${{ source: sourceOf(session) }}`}
        >
          <StatusIcon status={status} />
          <span role="status">{status.label}</span>
          {!session.continuation && <Age since={session.state_since} />}
        </span>
        {provider?.support === "unverified" && <Badge title={supportText(provider)}>{t`Unverified`}</Badge>}
        <Whereabouts session={session} />
        <ContextMeter session={session} />
      </div>
      {views.length > 1 && (
        <fieldset className="segmented" aria-label={t`View`}>
          {views.map(({ id, title, icon }) => (
            <Button
              key={id}
              variant="ghost"
              icon={icon}
              aria-label={title}
              title={title}
              aria-pressed={id === view.id}
              onClick={() => chooseView(session.id, id)}
            >
              <span>{title}</span>
            </Button>
          ))}
        </fieldset>
      )}
      <div className="session-actions row">
        {headerActions.map((Action, place) => (
          <Action key={place} session={session} />
        ))}
        <Menu commands={() => sessionCommands(session)} showKeys>
          <IconButton icon={Ellipsis} label={t`Session menu`} />
        </Menu>
        {split && (
          <IconButton icon={X} label={t`Remove from split`} onClick={() => removeFromSplit(session.id)} />
        )}
      </div>
    </header>
  );
}

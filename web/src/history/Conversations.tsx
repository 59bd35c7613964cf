import { plural, t } from "@lingui/core/macro";
import { CircleAlert, Ellipsis, History, Play } from "lucide-react";
import { Link } from "wouter";
import type { Session } from "../api/types";
import { go, sessionUrl } from "../app/location";
import { sessionCommands } from "../session/commands";
import { Whereabouts } from "../session/Whereabouts";
import { resume } from "../state/actions";
import { canResume, titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { Empty } from "../ui/Page";
import { changesHistory } from "./Filters";
import { More, When } from "./parts";
import { type Query, usePages, useVersion } from "./usePages";

export function Conversations({ only }: { only: Query }) {
  const { pages, error, more } = usePages("history", only, useVersion(changesHistory));
  if (error) return <Empty icon={CircleAlert} title={t`History could not be loaded`} text={error} />;
  if (!pages?.[0]) return null;
  if (!pages[0].total) {
    return Object.values(only).some(Boolean) ? (
      <Empty icon={History} title={t`No conversation matches`} text={t`Widen the filters, or clear them.`} />
    ) : (
      <Empty
        icon={History}
        title={t`No past conversations`}
        text={t`A session comes here when it ends. Roost also finds the conversations that your agents had without it.`}
      />
    );
  }
  return (
    <>
      <p className="history-count" role="status">
        {plural({ count: pages[0].total }, { one: "# conversation", other: "# conversations" })}
      </p>
      <ul aria-label={t`Past conversations`}>
        {pages.flatMap(({ sessions }) =>
          sessions.map((session) => <ConversationRow key={session.id} session={session} />),
        )}
      </ul>
      <More more={more} />
    </>
  );
}

export function ConversationRow({ session }: { session: Session }) {
  const title = useStore(() => titleOf(session));
  return (
    <li className="history-row" data-row>
      <Link href={sessionUrl(session.id)} className="truncate">
        {title}
      </Link>
      <When at={session.active_at} />
      <div className="history-about row">
        <Whereabouts session={session} />
        <p className="grow truncate wide-only">{session.last_line}</p>
      </div>
      <div className="history-actions row">
        {canResume(session) && (
          <IconButton
            icon={Play}
            label={t`Resume ${title}`}
            onClick={async () => (await resume(session.id)) && go(sessionUrl(session.id))}
          />
        )}
        <Menu commands={() => sessionCommands(session)}>
          <IconButton icon={Ellipsis} label={t`Actions for ${title}`} />
        </Menu>
      </div>
    </li>
  );
}

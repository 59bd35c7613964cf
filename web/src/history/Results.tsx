import { plural, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { CircleAlert, SearchX, Undo2 } from "lucide-react";
import { Link } from "wouter";
import type { Event, Schema, Session } from "../api/types";
import { useGet } from "../api/useGet";
import { itemUrl } from "../app/location";
import { Whereabouts } from "../session/Whereabouts";
import { titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Badge } from "../ui/Badge";
import { Empty } from "../ui/Page";
import { anyOf } from "../ui/words";
import { ConversationRow } from "./Conversations";
import { changesHistory } from "./Filters";
import { More, When } from "./parts";
import { type Query, usePages, useVersion } from "./usePages";

type Hit = Schema<"Hit">;

const NAMED_SESSIONS = 10;
const kindNames = (): Record<Hit["kind"], string> => ({
  user: t`You`,
  assistant: t`Agent`,
  tool: t`Tool`,
  thinking: t`Thinking`,
  terminal: t`Output`,
  notice: t`Notice`,
});

// A new item is left out: the list would move under the reader for as long as an agent works.
const changesHits = ({ type }: Event) => type === "session_removed" || type === "transcript";

/** The sessions that have these words in their name, and then the items that contain them. */
export function Results({ text, only }: { text: string; only: Query }) {
  const query = { text, ...only, limit: NAMED_SESSIONS };
  const { data: named, error } = useGet("search/sessions", { query }, useVersion(changesHistory));
  // The hits wait for the names, which would push them down.
  return (
    <>
      {!!named?.length && (
        <>
          <p className="history-count">{t`Sessions with this name`}</p>
          <ul aria-label={t`Sessions with this name`}>
            {named.map((session) => (
              <ConversationRow key={session.id} session={session} />
            ))}
          </ul>
        </>
      )}
      {(named || error) && <Hits text={text} only={only} alone={!named?.length} />}
    </>
  );
}

function Hits({ text, only, alone }: { text: string; only: Query; alone: boolean }) {
  const { pages, error, more } = usePages("search", { text, ...only }, useVersion(changesHits));
  if (error) return <Empty icon={CircleAlert} title={t`The search failed`} text={error} />;
  if (!pages) return null;
  const count = pages.reduce((sum, { hits }) => sum + hits.length, 0);
  if (!count && !alone) return null;
  if (!count) {
    const advice = Object.values(only).some(Boolean)
      ? t`A message must contain every word. Try fewer words, or clear the filters.`
      : t`A message must contain every word. Try fewer words.`;
    return <Empty icon={SearchX} title={t`Nothing matches`} text={advice} />;
  }
  return (
    <>
      <p className="history-count" role="status">
        {more
          ? plural(count, { other: "The newest # matches" })
          : plural(count, { one: "# match", other: "# matches" })}
      </p>
      <ul aria-label={t`Matches`}>
        {pages.flatMap(({ hits, sessions, terms }) =>
          hits.map((hit) => (
            <Row
              key={`${hit.session} ${hit.item}`}
              hit={hit}
              session={sessions[hit.session] as Session}
              terms={terms}
            />
          )),
        )}
      </ul>
      <More more={more} />
    </>
  );
}

function Row({ hit, session, terms }: { hit: Hit; session: Session; terms: string[] }) {
  const title = useStore(() => titleOf(session));
  const kind = kindNames()[hit.kind];
  return (
    <li className="history-row" data-row>
      <Link href={itemUrl(hit.session, hit.item, terms)} className="history-snippet">
        <Marked text={hit.snippet} terms={terms} />
      </Link>
      <When at={hit.at} />
      <div className="history-about row">
        <span className="truncate">
          <Trans>
            {kind} in <strong>{title}</strong>
          </Trans>
        </span>
        {hit.undone && <Badge icon={Undo2}>{t`Undone`}</Badge>}
        <Whereabouts session={session} />
      </div>
    </li>
  );
}

function Marked({ text, terms }: { text: string; terms: string[] }) {
  return text.split(anyOf(terms)).map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));
}

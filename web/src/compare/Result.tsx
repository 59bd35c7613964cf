import { plural, t } from "@lingui/core/macro";
import { FileDiff, MessageSquare } from "lucide-react";
import type { Session } from "../api/types";
import { useGet } from "../api/useGet";
import { Approvals } from "../approvals/Approvals";
import { FileCard, Stat } from "../changes/FileCard";
import { type Changes, useChanges } from "../changes/useChanges";
import { said } from "../i18n/said";
import Landing from "../landing/Landing";
import { useStatus } from "../session/status";
import { openView } from "../session/viewChoice";
import { agentTitle } from "../state/selectors";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { formatCount, formatDuration } from "../ui/format";
import { LateMarkdown } from "../ui/lateMarkdown";

/** Files start open until about this many lines have changed. */
const OPEN_LINES = 600;
const LAST_ITEMS = 30;

/** What one agent made of the task. Its three parts line up with those of the others. */
export function Result({ session, showsDiffs }: { session: Session; showsDiffs: boolean }) {
  const { id, usage, model, models, state, created_at: began, completed_at: ended } = session;
  const agent = useStore((store) => agentTitle(store, session));
  const status = useStatus(session);
  const { changes, error, refresh } = useChanges(session);
  const setting = models.find((each) => each.id === model);
  const tokens = usage && formatCount(usage.input_tokens + usage.cached_tokens + usage.output_tokens);
  return (
    <section className="result" aria-label={agent}>
      <header className="stack">
        <div className="row">
          <h2>{agent}</h2>
          <span className="grow truncate muted">{setting ? said(setting, "label") : model}</span>
          <Badge tone={status.tone} icon={status.icon}>
            {status.label}
          </Badge>
        </div>
        <div className="row wrap muted figures">
          {state === "working" && <Age since={began} />}
          {ended && state !== "working" && (
            <span title={t`From its start to the end of its last turn`}>{formatDuration(ended - began)}</span>
          )}
          {tokens && <span>{t`${tokens} tokens`}</span>}
          <span className="truncate">{session.branch}</span>
        </div>
        <div className="row wrap">
          <Button icon={MessageSquare} onClick={() => openView(id, "chat")}>{t`Chat`}</Button>
          {session.worktree && (
            <Button icon={FileDiff} onClick={() => openView(id, "changes")}>{t`Changes`}</Button>
          )}
          <Landing session={session} version={changes} onDone={refresh} />
        </div>
        <Approvals session={session} />
      </header>
      <LastReply session={session} />
      <div className="stack result-files">
        {!session.worktree ? (
          <p className="muted">{t`Its worktree is in the trash.`}</p>
        ) : error ? (
          <p className="error-text">{error}</p>
        ) : (
          changes && <Files key={String(showsDiffs)} id={id} changes={changes} showsDiffs={showsDiffs} />
        )}
      </div>
    </section>
  );
}

function LastReply({ session }: { session: Session }) {
  const { id, state, last_line, failure } = session;
  const page = useGet(
    "sessions/{id}/items",
    { path: { id }, query: { limit: LAST_ITEMS } },
    `${state} ${last_line}`,
  );
  const reply = page.data?.items.findLast(
    ({ kind, parent, undone }) => kind === "assistant" && !parent && !undone,
  );
  const problem = failure ? said(failure, "text") : said(session, "paused");
  return (
    <div className="result-reply">
      {problem && <p className="error-text">{problem}</p>}
      {reply ? <LateMarkdown text={reply.text} /> : <p className="muted">{last_line || t`No reply yet`}</p>}
    </div>
  );
}

function Files({ id, changes, showsDiffs }: { id: string; changes: Changes; showsDiffs: boolean }) {
  const { files } = changes;
  const total = (count: "added" | "removed") => files.reduce((sum, file) => sum + file[count], 0);
  if (!files.length) return <p className="muted">{t`Nothing has changed`}</p>;
  let lines = 0;
  return (
    <>
      <div className="row">
        <strong>
          {changes.more_files
            ? plural({ count: files.length }, { one: "First # file", other: "First # files" })
            : plural({ count: files.length }, { one: "# file", other: "# files" })}
        </strong>
        <Stat added={total("added")} removed={total("removed")} />
      </div>
      {files.map((file) => {
        lines += file.added + file.removed;
        return (
          <FileCard key={file.path} session={id} file={file} startsOpen={showsDiffs && lines <= OPEN_LINES} />
        );
      })}
    </>
  );
}

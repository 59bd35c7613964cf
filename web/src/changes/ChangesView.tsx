import { plural, t } from "@lingui/core/macro";
import "../ui/code.css";
import "./changes.css";
import { CircleAlert, FileDiff, FolderX, RefreshCw } from "lucide-react";
import { api } from "../api/client";
import type { ViewProps } from "../session/views";
import { Button, IconButton } from "../ui/Button";
import { Empty } from "../ui/Page";
import { FileCard, Stat } from "./FileCard";
import { type Changes, useChanges } from "./useChanges";
import { confirmRemoval } from "./worktree";

/** Files start open until about this many lines are shown. */
const OPEN_LINES = 1500;

export default function ChangesView({ session }: ViewProps) {
  const { changes, error, refresh } = useChanges(session);
  const again = <Button onClick={refresh}>{t`Look again`}</Button>;
  if (error) {
    return (
      <Empty icon={CircleAlert} title={t`The changes cannot be shown`} text={error}>
        {again}
      </Empty>
    );
  }
  if (!changes) return <div className="grow" aria-busy />;
  if (!changes.repository) {
    return (
      <Empty
        icon={FolderX}
        title={t`Not a git repository`}
        text={t`Run git init in this session's folder to follow its changes here.`}
      >
        {again}
      </Empty>
    );
  }
  const { files } = changes;
  const total = (count: "added" | "removed") => files.reduce((sum, file) => sum + file[count], 0);
  let lines = 0;
  return (
    <section className="changes" aria-label={t`Changes`}>
      <header className="row">
        <strong>
          {changes.more_files
            ? plural({ count: files.length }, { one: "First # file", other: "First # files" })
            : plural({ count: files.length }, { one: "# file", other: "# files" })}
        </strong>
        <Stat added={total("added")} removed={total("removed")} />
        <span className="grow truncate muted">{compared(changes)}</span>
        {session.worktree && session.archived && (
          <Button
            onClick={() =>
              confirmRemoval(() =>
                api.delete("sessions/{id}/worktree", { path: { id: session.id } }).then(refresh),
              )
            }
          >
            {t`Remove worktree…`}
          </Button>
        )}
        <IconButton icon={RefreshCw} label={t`Refresh`} onClick={refresh} />
      </header>
      <div className="changes-files">
        {!files.length && (
          <Empty
            icon={FileDiff}
            title={t`Nothing has changed`}
            text={t`Edits and new files appear here as the agent works.`}
          />
        )}
        {files.map((file) => {
          const size = file.diff.split("\n").length;
          const open = file.status !== "deleted" && lines + size <= OPEN_LINES;
          if (open) lines += size;
          return (
            <FileCard
              key={`${file.status} ${file.path}`}
              session={session.id}
              file={file}
              startsOpen={open}
            />
          );
        })}
        {changes.more_files && (
          <p className="muted">{t`More files have changed. git status lists them all.`}</p>
        )}
      </div>
    </section>
  );
}

function compared({ base, branched_from }: Changes): string {
  if (!base) return t`No commits yet`;
  return branched_from
    ? t`Since it branched from ${{ branch: branched_from }}`
    : t`Not yet committed, on top of ${{ commit: base.slice(0, 7) }}`;
}

/** The dialogs that commit, merge and push. */
import { plural, t } from "@lingui/core/macro";
import { useState } from "react";
import { api } from "../api/client";
import type { Schema, Session } from "../api/types";
import { useTyped } from "../typed/useTyped";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/Field";
import { confirmDiscard } from "./discarding";
import { type Job, JobDialog } from "./JobDialog";

interface Props {
  session: Session;
  standing: Schema<"Standing">;
  refresh: () => void;
}

/** The message of a session's next commit, which is kept until one is made. */
function useCommit({ id }: Session) {
  const [message, setMessage, forget] = useTyped(`commit/${id}`, "");
  const [isMade, setMade] = useState(false);
  async function commit(paths?: string[]) {
    const outcome = await api.post("sessions/{id}/commit", { path: { id }, body: { message, paths } });
    if (outcome.result === "done") forget();
    setMade(outcome.result !== "failed");
    return outcome;
  }
  const field = (required: boolean) => (
    <label className="field">
      <span>{t`Commit message`}</span>
      <textarea
        className="input"
        rows={3}
        required={required}
        data-autofocus
        value={message}
        onChange={(event) => setMessage(event.target.value)}
      />
    </label>
  );
  return { commit, field, isMade };
}

/** A commit and its fields, to go before a job that needs all of a worktree's work to be committed. */
function useCommitFirst({ session, standing }: Props) {
  const { commit, field, isMade } = useCommit(session);
  const count = standing.in_worktree && !isMade ? standing.uncommitted.length : 0;
  const first = (job: Job) => async () => {
    const outcome = count ? await commit() : undefined;
    return outcome?.result === "failed" ? outcome : job();
  };
  const fields = count > 0 && (
    <>
      {field(true)}
      <p className="muted">
        {plural(
          { count },
          { one: "# changed file is committed first.", other: "# changed files are committed first." },
        )}
      </p>
    </>
  );
  return { first, fields };
}

export function CommitDialog({ session, standing, refresh }: Props) {
  const { commit, field } = useCommit(session);
  const files = standing.uncommitted;
  const [chosen, setChosen] = useState(files.filter((file) => file.by_agent).map(({ path }) => path));
  const isAll = standing.in_worktree && chosen.length === files.length;
  return (
    <JobDialog
      title={standing.branch ? t`Commit to ${{ branch: standing.branch }}` : t`Commit`}
      action={t`Commit`}
      disabled={!chosen.length}
      job={() => commit(isAll ? undefined : chosen)}
      refresh={refresh}
    >
      {field(true)}
      <fieldset className="landing-files" aria-label={t`Files`}>
        {files.map(({ path }) => (
          <Checkbox
            key={path}
            label={path}
            checked={chosen.includes(path)}
            onChange={({ target }) =>
              setChosen(target.checked ? [...chosen, path] : chosen.filter((other) => other !== path))
            }
          />
        ))}
      </fieldset>
      {standing.more_files && (
        <p className="muted">{t`More files have changed. git status lists them all.`}</p>
      )}
      {!standing.in_worktree && (
        <p className="muted">{t`This is your own checkout, so only the files that the agent alone changed are chosen.`}</p>
      )}
    </JobDialog>
  );
}

export function MergeDialog(props: Props) {
  const { session, standing, refresh } = props;
  const { first, fields } = useCommitFirst(props);
  const branches = [...new Set([standing.target ?? "", ...standing.branches])];
  const [into, setInto] = useState(standing.target ?? "");
  const [squash, setSquash] = useState(false);
  const [message, setMessage, forget] = useTyped(`squash/${session.id}`, "");
  const path = { id: session.id };
  async function merge(hand_over = false) {
    const body = { into, squash, hand_over, message: (squash && !fields && message.trim()) || null };
    if (hand_over && session.state === "ended") await api.post("sessions/{id}/resume", { path });
    const outcome = await api.post("sessions/{id}/merge", { path, body });
    if (outcome.result === "done") forget();
    return outcome;
  }
  return (
    <JobDialog
      title={standing.branch ? t`Merge ${{ branch: standing.branch }}` : t`Merge`}
      action={fields ? t`Commit and merge` : t`Merge`}
      job={first(merge)}
      refresh={refresh}
      next={({ result }, run) =>
        result === "conflict" ? (
          <Button variant="primary" onClick={() => run(() => merge(true))}>
            {t`Ask the agent to resolve`}
          </Button>
        ) : (
          result === "done" && (
            <Button onClick={() => confirmDiscard(session, refresh)}>{t`Discard the worktree…`}</Button>
          )
        )
      }
    >
      {fields}
      <label className="field">
        <span>{t`Into`}</span>
        <select className="input" required value={into} onChange={(event) => setInto(event.target.value)}>
          {branches.map((branch) => (
            <option key={branch}>{branch}</option>
          ))}
        </select>
      </label>
      <Checkbox
        label={t`Squash into one commit`}
        checked={squash}
        onChange={(event) => setSquash(event.target.checked)}
      />
      {squash && !fields && (
        <label className="field">
          <span>{t`Commit message`}</span>
          <textarea
            className="input"
            rows={3}
            placeholder={t`The messages of its commits`}
            value={message}
            onChange={(event) => setMessage(event.target.value)}
          />
        </label>
      )}
    </JobDialog>
  );
}

export function PushDialog(props: Props) {
  const { session, standing, refresh } = props;
  const { first, fields } = useCommitFirst(props);
  const [wantsRequest, setWantsRequest] = useState(true);
  return (
    <JobDialog
      title={t`Push ${{ branch: standing.branch ?? "" }} to ${{ remote: standing.remote ?? "" }}`}
      action={fields ? t`Commit and push` : t`Push`}
      job={first(() =>
        api.post("sessions/{id}/push", { path: { id: session.id }, body: { pull_request: wantsRequest } }),
      )}
      refresh={refresh}
    >
      {fields}
      <Checkbox
        label={t`Open a pull request`}
        checked={wantsRequest}
        onChange={(event) => setWantsRequest(event.target.checked)}
      />
    </JobDialog>
  );
}

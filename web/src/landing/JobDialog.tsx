import { t } from "@lingui/core/macro";
import { CircleAlert, CircleCheck, LoaderCircle } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { errorText } from "../api/client";
import type { Schema } from "../api/types";
import { said } from "../i18n/said";
import { Button } from "../ui/Button";
import { closeDialog, Dialog } from "../ui/Dialog";
import { isComposing } from "../ui/Keys";
import { toast } from "../ui/toast";
import { Output } from "./Output";

export type Outcome = Schema<"Outcome">;
export type Job = () => Promise<Outcome>;

interface Props {
  title: string;
  action: string;
  job: Job;
  /** The form gives the job nothing to do. */
  disabled?: boolean;
  refresh: () => void;
  /** More buttons, for what can follow from an outcome. */
  next?: (outcome: Outcome, run: (job: Job) => Promise<void>) => ReactNode;
  children: ReactNode;
}

const isOver = ({ result }: Outcome) => result !== "failed" && result !== "conflict";

/** A form that commits, merges or pushes, and then shows how that went. After a failure it can be tried again. */
export function JobDialog({ title, action, job, disabled, refresh, next, children }: Props) {
  const [{ busy, outcome, error }, setStatus] = useState<{
    busy?: boolean;
    outcome?: Outcome;
    error?: string;
  }>({});
  const form = useRef<HTMLFormElement>(null);
  const over = outcome && isOver(outcome);
  async function run(job: Job) {
    if (busy || over) return;
    setStatus({ busy: true });
    const status = await job().then(
      (outcome) => ({ outcome, error: undefined }),
      (error) => ({ outcome: undefined, error: errorText(error) }),
    );
    setStatus(status);
    refresh();
    if (form.current) return;
    // It was closed while a slow hook ran.
    if (status.outcome) toast(said(status.outcome, "text"), isOver(status.outcome) ? "neutral" : "error");
    else toast(status.error, "error");
  }
  function submitByKey(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey) && !isComposing(event))
      event.currentTarget.requestSubmit();
  }
  return (
    <Dialog title={title} className="landing-dialog" stays>
      <form
        ref={form}
        className="stack"
        onKeyDown={submitByKey}
        onSubmit={(event) => {
          event.preventDefault();
          if (!disabled) run(job);
        }}
        // The buttons change with the outcome, so the second half of a double click could meet another.
        onClickCapture={(event) => {
          if (event.detail < 2 || !(event.target as Element).closest("button")) return;
          event.preventDefault();
          event.stopPropagation();
        }}
      >
        {!over && children}
        {outcome && <Report outcome={outcome} />}
        {error && (
          <p className="error-text" role="alert">
            {error}
          </p>
        )}
        <div className="dialog-actions wrap">
          {busy && <LoaderCircle className="spin muted" aria-label={t`Working`} />}
          {/* Without a message to type, one Enter too many must not merge or push. */}
          <Button data-autofocus onClick={closeDialog}>
            {over || busy ? t`Close` : t`Cancel`}
          </Button>
          {!over && (
            <Button
              type="submit"
              variant={outcome?.result === "conflict" ? "plain" : "primary"}
              disabled={busy || disabled}
            >
              {action}
            </Button>
          )}
          {outcome && next?.(outcome, run)}
        </div>
      </form>
    </Dialog>
  );
}

function Report({ outcome }: { outcome: Outcome }) {
  const { files, output, url } = outcome;
  const Icon = isOver(outcome) ? CircleCheck : CircleAlert;
  return (
    <div className="stack" role={isOver(outcome) ? "status" : "alert"}>
      <p className="row outcome" data-tone={isOver(outcome) ? "done" : "error"}>
        <Icon className="toned" />
        <span className="grow">{said(outcome, "text")}</span>
      </p>
      {files.length > 0 && (
        <ul className="landing-files">
          {files.map((file) => (
            <li key={file}>{file}</li>
          ))}
        </ul>
      )}
      {output && <Output text={output} label={t`Output of git and its hooks`} />}
      {url && /^https?:\/\//.test(url) && (
        <a className="button primary" href={url} target="_blank" rel="noreferrer">
          {/\/pull\/\d+$/.test(url) ? t`View the pull request` : t`Open a pull request`}
        </a>
      )}
    </div>
  );
}

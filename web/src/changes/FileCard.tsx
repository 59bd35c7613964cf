import { t } from "@lingui/core/macro";
import { ChevronDown, ChevronRight } from "lucide-react";
import { memo, Suspense, useEffect, useState } from "react";
import { api, errorText } from "../api/client";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Highlighted } from "../ui/Code";
import { toast } from "../ui/toast";
import type { ChangedFile } from "./useChanges";

const HIGHLIGHTED_LINES = 1000;
const statusNames = () => ({ added: t`New`, deleted: t`Deleted`, renamed: t`Renamed`, modified: undefined });
const KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "context" };

export function Stat({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="diff-stat">
      <span>+{added}</span> <span>−{removed}</span>
    </span>
  );
}

interface Props {
  session: string;
  file: ChangedFile;
  startsOpen: boolean;
}

export function FileCard({ session, file, startsOpen }: Props) {
  const [open, setOpen] = useState(startsOpen);
  const status = statusNames()[file.status];
  return (
    <section className="card changed-file" aria-label={file.path}>
      <h2>
        <button type="button" className="row" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? <ChevronDown /> : <ChevronRight />}
          <code className="grow">
            {file.old_path && <span className="muted">{file.old_path} → </span>}
            {file.path}
          </code>
          {status && <Badge>{status}</Badge>}
          {!file.binary && <Stat added={file.added} removed={file.removed} />}
        </button>
      </h2>
      {open && <Body session={session} file={file} />}
    </section>
  );
}

function Body({ session, file }: Omit<Props, "startsOpen">) {
  const [wantsMore, setWantsMore] = useState(false);
  const [longer, setLonger] = useState<ChangedFile>();
  useEffect(() => {
    if (!wantsMore || !file.truncated) return;
    const stop = new AbortController();
    const paths = [file.path, file.old_path].flatMap((path) => path ?? []);
    api
      .get("sessions/{id}/changes", { path: { id: session }, query: { path: paths }, signal: stop.signal })
      .then(
        ({ files }) => setLonger(files.find(({ path }) => path === file.path)),
        (error) => {
          if (stop.signal.aborted) return;
          setWantsMore(false);
          toast(errorText(error), "error");
        },
      );
    return () => stop.abort();
  }, [wantsMore, session, file]);

  const { diff, truncated, binary, mode } = (file.truncated && longer) || file;
  return (
    <>
      {mode && <p className="muted">{t`Mode ${mode}`}</p>}
      {binary && <p className="muted">{t`A binary file, or one too large to compare.`}</p>}
      {diff && <Hunks text={diff} language={file.path.split(/[./]/).at(-1) ?? ""} />}
      {!(diff || binary || mode || truncated) && <p className="muted">{t`No lines have changed.`}</p>}
      {truncated && (
        <p className="muted">
          {longer ? (
            t`The rest is too long to show here.`
          ) : (
            <Button onClick={() => setWantsMore(true)}>{diff ? t`Show more` : t`Show the diff`}</Button>
          )}
        </p>
      )}
    </>
  );
}

/** Each line that is still there carries its number in the new file. */
const Hunks = memo(({ text, language }: { text: string; language: string }) => {
  let next = 0;
  return (
    <pre className="diff">
      {text
        .replace(/\n$/, "")
        .split("\n")
        .map((line, at) => {
          const kind = KINDS[line.charAt(0)] ?? "hunk";
          if (line.startsWith("@@")) next = Number(/\+(\d+)/.exec(line)?.[1]);
          return (
            <span
              key={at}
              className={kind}
              data-line={kind === "added" || kind === "context" ? next++ : undefined}
            >
              {kind === "hunk" ? (
                line
              ) : (
                <Suspense fallback={line}>
                  {line.charAt(0)}
                  <Highlighted text={line.slice(1)} language={at < HIGHLIGHTED_LINES ? language : ""} />
                </Suspense>
              )}
              {"\n"}
            </span>
          );
        })}
    </pre>
  );
});

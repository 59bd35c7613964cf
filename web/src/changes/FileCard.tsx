import { t } from "@lingui/core/macro";
import "./changes.css";
import { ChevronDown, ChevronRight, MessageSquare } from "lucide-react";
import { use, useState } from "react";
import { apiUrl } from "../api/client";
import { useGet } from "../api/useGet";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Stat } from "../ui/Diff";
import { Checkbox } from "../ui/Field";
import { FileDiff } from "./FileDiff";
import { ReviewContext } from "./review";
import type { ChangedFile } from "./useChanges";

export { Stat };

const statusNames = () => ({
  added: t`New`,
  deleted: t`Deleted`,
  renamed: t`Renamed`,
  modified: undefined,
});

interface Props {
  session: string;
  file: ChangedFile;
}

export function FileCard({ session, file, startsOpen }: Props & { startsOpen: boolean }) {
  const review = use(ReviewContext);
  const [own] = useState(() => new Map<string, boolean>());
  const [, redraw] = useState({});
  const opened = review?.opened ?? own;
  const key = review ? file.version : file.path;
  const viewed = !!review?.isViewed(file);
  const open = opened.get(key) ?? (startsOpen && !viewed);
  const status = statusNames()[file.status];
  const comments = review?.comments.filter(({ path }) => path === file.path).length;
  function toggle() {
    opened.set(key, !open);
    redraw({});
  }
  return (
    <section className="card changed-file" aria-label={file.path} data-open={open}>
      <header className="row">
        <h2 className="grow">
          <button type="button" className="row" aria-expanded={open} onClick={toggle}>
            {open ? <ChevronDown /> : <ChevronRight />}
            <code className="grow">
              {file.old_path && <span className="muted">{file.old_path} → </span>}
              {file.path}
            </code>
            {!!comments && <Badge icon={MessageSquare}>{comments}</Badge>}
            {status && <Badge>{status}</Badge>}
            {!file.binary && <Stat added={file.added} removed={file.removed} />}
          </button>
        </h2>
        {review && (
          <Checkbox
            label={t`Viewed`}
            checked={viewed}
            onChange={() => {
              opened.delete(key);
              review.setViewed(file, !viewed);
            }}
          />
        )}
      </header>
      {open && <Body session={session} file={file} />}
    </section>
  );
}

function Body({ session, file }: Props) {
  const turn = use(ReviewContext)?.turn;
  const [asked, setAsked] = useState(0);
  const wantsMore = file.truncated && (asked > 0 || file.diff.length < FIRST_CHARS);
  const paths = [file.path, file.old_path].flatMap((path) => path ?? []);
  const { data, error } = useGet(
    "sessions/{id}/changes",
    wantsMore ? { path: { id: session }, query: { path: paths, turn } } : null,
    `${file.version} ${asked}`,
  );
  const longer = wantsMore ? data?.files.find(({ path }) => path === file.path) : undefined;
  const whole = longer ?? file;
  const diff = asked ? whole.diff : opening(whole.diff);
  const { binary, mode, truncated } = whole;
  const isImage = binary && /\.(png|jpe?g|gif|webp)$/i.test(file.path);
  const isCut = truncated || diff !== whole.diff;
  return (
    <>
      {mode && <p className="muted">{t`Mode ${mode}`}</p>}
      {isImage && (
        <div className="changed-images" key={file.version}>
          {file.status !== "added" && <Picture {...{ session, file, turn }} side="old" />}
          {file.status !== "deleted" && <Picture {...{ session, file, turn }} side="new" />}
        </div>
      )}
      {binary && !isImage && <p className="muted">{t`A binary file, or one too large to compare.`}</p>}
      {diff && <FileDiff session={session} file={file} diff={diff} isCut={isCut} />}
      {!(diff || binary || mode || isCut) && <p className="muted">{t`No lines have changed.`}</p>}
      {error && wantsMore && <p className="error-text">{error}</p>}
      {isCut && (
        <p className="muted">
          {asked && longer ? (
            t`The rest is too long to show here.`
          ) : (
            <Button onClick={() => setAsked(asked + 1)}>{t`Show more`}</Button>
          )}
        </p>
      )}
    </>
  );
}

/** A diff shorter than this was cut to make room for other files, and gets the rest once it is in sight. */
const FIRST_CHARS = 2000;
const FIRST_LINES = 600;

function opening(diff: string): string {
  const lines = diff.split("\n", FIRST_LINES + 2);
  return lines.length > FIRST_LINES + 1 ? lines.slice(0, FIRST_LINES).join("\n") : diff;
}

function Picture({ session, file, turn, side }: Props & { turn?: string; side: "old" | "new" }) {
  const [failed, setFailed] = useState(false);
  const path = (side === "old" && file.old_path) || file.path;
  const query = { path, side, turn, version: file.version };
  return (
    <figure data-side={side}>
      <figcaption>{side === "old" ? t`Before` : t`After`}</figcaption>
      {failed ? (
        <p className="muted">{t`This image cannot be shown. It may be damaged, or over 4 MiB.`}</p>
      ) : (
        <img
          src={apiUrl("sessions/{id}/changes/image", { path: { id: session }, query })}
          alt={path}
          onError={() => setFailed(true)}
        />
      )}
    </figure>
  );
}

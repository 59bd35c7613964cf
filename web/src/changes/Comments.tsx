import { plural, t } from "@lingui/core/macro";
import { ChevronDown, ChevronUp, Pencil, Send, Trash2 } from "lucide-react";
import { type KeyboardEvent, use, useEffect, useRef, useState } from "react";
import { api, errorText } from "../api/client";
import { useTyped } from "../typed/useTyped";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { confirm } from "../ui/Dialog";
import { isComposing } from "../ui/Keys";
import { attempt, toast } from "../ui/toast";
import { type Comment, ReviewContext } from "./review";

interface FormProps {
  action: string;
  text: string;
  quote?: string;
  takesFocus: boolean;
  onText: (text: string) => void;
  onSave: () => Promise<unknown>;
  onCancel: () => void;
}

export function CommentForm({ action, text, quote, takesFocus, onText, onSave, onCancel }: FormProps) {
  const [status, setStatus] = useState<{ busy?: boolean; error?: string }>({});
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => void (takesFocus && field.current?.focus()), [takesFocus]);
  async function save() {
    if (status.busy || !text.trim()) return;
    setStatus({ busy: true });
    await onSave().catch((error) => setStatus({ error: errorText(error) }));
  }
  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event)) return;
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) save();
    else if (event.key === "Escape" && !text) onCancel();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
  return (
    <div className="card comment">
      {quote !== undefined && <pre>{quote}</pre>}
      <textarea
        ref={field}
        className="input"
        rows={3}
        aria-label={t`Comment`}
        placeholder={t`What should the agent change here?`}
        value={text}
        readOnly={status.busy}
        onChange={(event) => onText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      {status.error && (
        <p className="error-text" role="alert">
          {status.error}
        </p>
      )}
      <div className="dialog-actions">
        <Button onClick={onCancel}>{t`Cancel`}</Button>
        <Button variant="primary" disabled={!text.trim()} onClick={save}>
          {action}
        </Button>
      </div>
    </div>
  );
}

interface CardProps {
  session: string;
  comment: Comment;
  /** It stands away from its line, and so shows its place and its code. */
  isQuoted: boolean;
}

export function CommentCard({ session, comment, isQuoted }: CardProps) {
  const changed = use(ReviewContext)?.onComments;
  const [edited, setEdited] = useTyped<string | null>(`comment-edit/${session}/${comment.id}`, null);
  const [startedHere, setStartedHere] = useState(false);
  const path = { id: session, comment: comment.id };
  if (edited !== null) {
    return (
      <CommentForm
        action={t`Save`}
        quote={isQuoted ? comment.quote : undefined}
        takesFocus={startedHere}
        text={edited}
        onText={setEdited}
        onSave={async () => {
          await api.patch("sessions/{id}/comments/{comment}", { path, body: { text: edited } });
          setEdited(null);
          changed?.();
        }}
        onCancel={() => setEdited(null)}
      />
    );
  }
  const remove = () => api.delete("sessions/{id}/comments/{comment}", { path }).then(changed);
  return (
    <article className="card comment">
      {isQuoted && (
        <>
          <div className="row">
            <code className="truncate muted">{`${comment.path}:${comment.line}`}</code>
            {comment.outdated && <Badge>{t`Outdated`}</Badge>}
          </div>
          <pre>{comment.quote}</pre>
        </>
      )}
      <div className="row">
        <p className="grow">{comment.text}</p>
        <IconButton
          icon={Pencil}
          label={t`Edit comment`}
          onClick={() => {
            setStartedHere(true);
            setEdited(comment.text);
          }}
        />
        <IconButton
          icon={Trash2}
          label={t`Delete comment`}
          onClick={() => confirm(t`Delete this comment?`, comment.text, t`Delete`, remove)}
        />
      </div>
    </article>
  );
}

/** The comments that wait, and the button that sends them. */
export function CommentBar({ session }: { session: string }) {
  const { comments = [], onComments } = use(ReviewContext) ?? {};
  const [open, setOpen] = useState(false);
  if (!comments.length) return null;
  async function send() {
    const body = { ids: comments.map(({ id }) => id) };
    if (!(await attempt(api.post("sessions/{id}/comments/send", { path: { id: session }, body })))) return;
    toast(t`The comments are on their way to the agent.`);
    onComments?.();
  }
  return (
    <section className="comment-bar" aria-label={t`Comments`}>
      {open && (
        <div className="comment-list">
          {comments.map((comment) => (
            <CommentCard key={comment.id} session={session} comment={comment} isQuoted />
          ))}
        </div>
      )}
      <div className="row">
        <Button
          variant="ghost"
          icon={open ? ChevronDown : ChevronUp}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          {plural({ count: comments.length }, { one: "# comment", other: "# comments" })}
        </Button>
        <span className="grow" />
        <Button variant="primary" icon={Send} onClick={send}>
          {t`Send to the agent`}
        </Button>
      </div>
    </section>
  );
}

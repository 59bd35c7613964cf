import { t } from "@lingui/core/macro";
import { api } from "../api/client";
import type { Item, Session } from "../api/types";
import { go, sessionUrl } from "../app/location";
import { ownText } from "../chat/ownText";
import { setAttached } from "../composer/attachments";
import { setDraft } from "../composer/drafts";
import { FormDialog } from "../ui/Dialog";
import { Checkbox } from "../ui/Field";

export default function ForkDialog({ session, at }: { session: Session; at?: Item }) {
  async function fork(form: FormData) {
    const { id } = await api.post("sessions/{id}/fork", {
      path: { id: session.id },
      body: { at: at?.id, worktree: form.has("worktree") },
    });
    if (at) {
      setDraft(id, ownText(at));
      setAttached(id, at.attachments);
    }
    go(sessionUrl(id));
  }
  return (
    <FormDialog title={at ? t`Fork from here` : t`Fork`} action={t`Fork`} onSubmit={fork}>
      {at && <p className="quoted queued-text">{ownText(at)}</p>}
      <p className="muted">
        {at
          ? t`A new session gets everything before this message, and the message as its draft. This session stays as it is.`
          : t`A new session gets the whole conversation. This session stays as it is.`}{" "}
        {at && <strong>{t`Files are not rewound.`}</strong>}
      </p>
      {(session.branch || session.worktree) && (
        <div className="field">
          <Checkbox name="worktree" label={t`Work in a new git worktree`} />
          <small>{t`A worktree starts from the last commit. Otherwise both sessions edit the same files.`}</small>
        </div>
      )}
    </FormDialog>
  );
}

import { t } from "@lingui/core/macro";
import { api } from "../api/client";
import type { Attachment, Item } from "../api/types";
import { Attached } from "../composer/Attached";
import { announceSend, newId } from "../composer/sending";
import { interrupt, resumeQueue } from "../state/actions";
import { canInterrupt } from "../state/selectors";
import { type State, useStore } from "../state/store";
import { ANSWER_MS } from "../sync/connection";
import { useTyped } from "../typed/useTyped";
import { FormDialog } from "../ui/Dialog";
import { ownText } from "./ownText";

interface Edit {
  text: string;
  attachments: Attachment[];
  /** The message's id, once it has been posted. Posting it again then sends nothing twice. */
  id?: string;
}

/**
 * Sends a message in place of an earlier one. It does not wait in the browser's outbox: sent hours later, it
 * would undo whatever had been said meanwhile.
 */
export default function RetryDialog({
  session,
  item,
  typedKey,
}: {
  session: string;
  item: Item;
  typedKey: string;
}) {
  const original = { text: ownText(item), attachments: item.attachments };
  const [edit, setEdit] = useTyped<Edit>(typedKey, original);
  const { text, attachments } = edit;
  const isBusy = ({ sessions: { [session]: live } }: State) => !!live && canInterrupt(live);
  const stops = useStore(isBusy);

  async function retry() {
    const message = { text, attachments, id: edit.id ?? newId() };
    setEdit(message);
    // First, so that a refusal costs the agent no work.
    const posted = await api.post("sessions/{id}/messages", {
      path: { id: session },
      body: { ...message, instead_of: item.id },
      signal: AbortSignal.timeout(ANSWER_MS),
    });
    if (posted.status === "cancelled") {
      setEdit({ text, attachments });
      throw new Error(t`This edit arrived earlier, and was cancelled. Retry to send it again.`);
    }
    announceSend(session);
    if (!stops) return;
    const queue = await api.get("sessions/{id}/messages", { path: { id: session } });
    const waits = queue.some(({ id, status }) => id === message.id && status === "queued");
    if (waits && isBusy(useStore.getState()) && (await interrupt(session))) await resumeQueue(session);
  }

  return (
    <FormDialog
      title={t`Edit and retry`}
      action={stops ? t`Stop and retry` : t`Retry`}
      onSubmit={retry}
      forget={() => setEdit(original)}
    >
      <textarea
        className="input"
        aria-label={t`Message text`}
        rows={6}
        value={text}
        onChange={(event) => setEdit({ text: event.target.value, attachments })}
      />
      <Attached
        session={session}
        files={attachments}
        onChange={(left) => setEdit({ text, attachments: left })}
      />
      <p className="muted">
        {t`The agent forgets this message and all that followed, and takes the new one.`}{" "}
        <strong>{t`Files are not rewound.`}</strong>
      </p>
      {stops && (
        <p className="toned" data-tone="attention" role="status">
          {t`The agent is in the middle of a turn, which is stopped first.`}
        </p>
      )}
    </FormDialog>
  );
}

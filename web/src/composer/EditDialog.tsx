import { t } from "@lingui/core/macro";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { ApiError, api } from "../api/client";
import type { Message } from "../api/types";
import { useStore } from "../state/store";
import { useTyped } from "../typed/useTyped";
import { FormDialog } from "../ui/Dialog";
import { toast } from "../ui/toast";
import { giveBack } from "./drafts";

/** How often typing renews the hold on a message, which the daemon keeps for two minutes. */
const RENEW_MS = 10_000;
const ROUTE = "sessions/{id}/messages/{message}";

/** Changes a queued message, which the daemon holds back meanwhile. */
export default function EditDialog({ message: { id, session, text: original } }: { message: Message }) {
  const path = { id: session, message: id };
  const [text, setText] = useTyped(`edit/${session}/${id}`, original);
  const current = useStore((state) => state.queues[session]?.find((message) => message.id === id));
  const isGone = !current || current.status === "sending" || current.status === "accepted";
  const [hasAsked, setAsked] = useState(false);
  const [isSaving, setSaving] = useState(false);
  const asked = useRef({ at: 0, request: Promise.resolve() });

  // In turn, so that a hold cannot arrive after its release. A refusal shows as the lack of a hold.
  function hold(editing: boolean) {
    const ask = () => api.patch(ROUTE, { path, body: { editing } }).catch(() => {});
    asked.current = { at: Date.now(), request: asked.current.request.then(ask).then(() => setAsked(true)) };
  }
  const holdWhileOpen = useEffectEvent(hold);
  useEffect(() => {
    holdWhileOpen(true);
    return () => holdWhileOpen(false);
  }, []);

  function change(typed: string) {
    setText(typed);
    if (!isGone && Date.now() - asked.current.at > RENEW_MS) hold(true);
  }

  async function save() {
    if (isGone) return giveBack(session, text);
    setSaving(true);
    try {
      await api.patch(ROUTE, { path, body: { text } });
    } catch (error) {
      setSaving(false);
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      giveBack(session, text);
      toast(t`It was too late to change that message. Your new text is in the composer.`, "error");
    }
  }

  const isLate = isGone && !isSaving;
  const isUnheld = hasAsked && !isSaving && !current?.editing_until;
  return (
    <FormDialog
      title={t`Edit queued message`}
      action={isLate ? t`Move to the composer` : t`Save`}
      onSubmit={save}
      forget={() => setText(original)}
      stays={text !== original}
    >
      <textarea
        className="input"
        aria-label={t`Message text`}
        rows={6}
        value={text}
        onChange={(event) => change(event.target.value)}
      />
      <p className="toned" data-tone={isLate || isUnheld ? "attention" : "neutral"} role="status">
        {isLate
          ? t`This message has left the queue, without your changes.`
          : isUnheld
            ? t`This message is not held now, and may go out as it was.`
            : t`It waits while you edit, until two minutes after you last type.`}
      </p>
    </FormDialog>
  );
}

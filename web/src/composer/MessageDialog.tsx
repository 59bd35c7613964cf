import { plural, t } from "@lingui/core/macro";
import type { Session } from "../api/types";
import { runsAsCommand, titleOf } from "../state/selectors";
import { useTyped } from "../typed/useTyped";
import { FormDialog, openDialog } from "../ui/Dialog";
import { formatList } from "../ui/format";
import "./composer.css";
import { send } from "./sending";

/** Write to one session or several, without opening them. */
export const openMessageDialog = (sessions: Session[]) => openDialog(<MessageDialog sessions={sessions} />);

function MessageDialog({ sessions }: { sessions: Session[] }) {
  const [text, setText] = useTyped(`message/${sessions.length > 1 ? "several" : sessions[0]?.id}`, "");
  const only = sessions.length === 1 ? sessions[0] : undefined;
  async function submit() {
    if (!text.trim()) throw new Error(t`The message is empty. Write something to send.`);
    for (const { id } of sessions) send({ session: id, text, now: false, attachments: [] });
  }
  return (
    <FormDialog
      title={
        only
          ? t`Message “${{ title: titleOf(only) }}”`
          : plural({ count: sessions.length }, { one: "Message # session", other: "Message # sessions" })
      }
      action={t`Send`}
      onSubmit={submit}
      forget={() => setText("")}
    >
      {only ? (
        <p className="quoted">{only.last_line}</p>
      ) : (
        <p className="muted">{t`To ${{ titles: formatList(sessions.map(titleOf)) }}. A busy session queues it.`}</p>
      )}
      <textarea
        className="input"
        aria-label={t`Message text`}
        rows={5}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {sessions.some((session) => runsAsCommand(session, text)) && (
        <p className="toned" data-tone="attention">
          {t`Runs as a command`}
        </p>
      )}
    </FormDialog>
  );
}

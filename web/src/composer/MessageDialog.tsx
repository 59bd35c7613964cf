import type { Session } from "../api/types";
import { titleOf } from "../state/selectors";
import { useTyped } from "../typed/useTyped";
import { FormDialog, openDialog } from "../ui/Dialog";
import { plural } from "../ui/format";
import { runsAsCommand } from "./Composer";
import { send } from "./sending";

/** Write to one session or several, without opening them. */
export const openMessageDialog = (sessions: Session[]) => openDialog(<MessageDialog sessions={sessions} />);

function MessageDialog({ sessions }: { sessions: Session[] }) {
  const [text, setText] = useTyped(`message/${sessions.length > 1 ? "several" : sessions[0]?.id}`, "");
  const only = sessions.length === 1 ? sessions[0] : undefined;
  async function submit() {
    if (!text.trim()) throw new Error("The message is empty. Write something to send.");
    for (const { id } of sessions) send({ session: id, text, now: false, attachments: [] });
  }
  return (
    <FormDialog
      title={`Message ${only ? `“${titleOf(only)}”` : plural(sessions.length, "session")}`}
      action="Send"
      onSubmit={submit}
      forget={() => setText("")}
    >
      {only ? (
        <p className="quoted">{only.last_line}</p>
      ) : (
        <p className="muted">To {sessions.map(titleOf).join(", ")}. A busy session queues it.</p>
      )}
      <textarea
        className="input"
        aria-label="Message text"
        rows={5}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {sessions.some((session) => runsAsCommand(session, text)) && (
        <p className="toned" data-tone="attention">
          Runs as a command
        </p>
      )}
    </FormDialog>
  );
}

import { CheckCheck, CircleStop, Columns2, MessageSquare, Play, X } from "lucide-react";
import { useState } from "react";
import type { Session } from "../api/types";
import { runsAsCommand } from "../composer/Composer";
import { send } from "../composer/sending";
import { confirmStop } from "../session/commands";
import { mark, resume } from "../state/actions";
import { can, canResume, canStop, titleOf } from "../state/selectors";
import { showSideBySide } from "../tabs/arrange";
import { Button, IconButton } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { plural } from "../ui/format";

/** Each action goes to those of the selected sessions that can take it. */
export function BulkBar({ sessions, clear }: { sessions: Session[]; clear: () => void }) {
  const resumable = sessions.filter(canResume);
  const reachable = sessions.filter((session) => can(session, "send"));
  const running = sessions.filter(canStop);
  return (
    <div className="floating bulk-bar row wrap" role="toolbar" aria-label="Selected sessions">
      <strong>{sessions.length} selected</strong>
      <Button
        icon={MessageSquare}
        disabled={!reachable.length}
        onClick={() => openDialog(<BulkMessage sessions={reachable} />)}
      >
        Message
      </Button>
      <Button
        icon={Play}
        disabled={!resumable.length}
        onClick={() => Promise.all(resumable.map(({ id }) => resume(id)))}
      >
        Resume
      </Button>
      <Button
        icon={CheckCheck}
        onClick={() => Promise.all(sessions.map(({ id }) => mark(id, { read: true })))}
      >
        Mark read
      </Button>
      <Button
        icon={Columns2}
        className="wide-only"
        disabled={sessions.length < 2}
        onClick={() => showSideBySide(sessions.map(({ id }) => id))}
      >
        Side by side
      </Button>
      <Button icon={CircleStop} disabled={!running.length} onClick={() => confirmStop(running)}>
        Stop
      </Button>
      <IconButton icon={X} label="Clear selection" onClick={clear} />
    </div>
  );
}

function BulkMessage({ sessions }: { sessions: Session[] }) {
  const [text, setText] = useState("");
  async function submit() {
    if (!text.trim()) throw new Error("The message is empty. Write something to send.");
    for (const { id } of sessions) send({ session: id, text, now: false, attachments: [] });
  }
  return (
    <FormDialog title={`Message ${plural(sessions.length, "session")}`} action="Send" onSubmit={submit}>
      <p className="muted">To {sessions.map(titleOf).join(", ")}. A busy session queues it.</p>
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

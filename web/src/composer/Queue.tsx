import { plural, t } from "@lingui/core/macro";
import {
  ArrowDown,
  ArrowUp,
  Bird,
  CirclePause,
  Clock,
  Ellipsis,
  Pencil,
  SquareSlash,
  Undo2,
  X,
  Zap,
} from "lucide-react";
import { api } from "../api/client";
import type { Message, Session } from "../api/types";
import { said } from "../i18n/said";
import { resumeQueue } from "../state/actions";
import { can, canSkip } from "../state/selectors";
import { NONE, useStore } from "../state/store";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { extraDialog } from "../ui/extras";
import { formatMoment, formatTime } from "../ui/format";
import { RowInTurn } from "../ui/InTurn";
import { type Command, Menu } from "../ui/Menu";
import { attempt } from "../ui/toast";
import { Attached } from "./Attached";
import { isTimed, resumesInQueue } from "./counts";
import { TimeDialog } from "./later";
import { flush, outbox, useOutgoing } from "./sending";

/** More than its two lines can show. The browser would lay out all the rest too. */
const SHOWN_CHARS = 500;

const EditDialog = extraDialog(() => import("./EditDialog"));

const progressNames = (): Partial<Record<Message["status"], string>> => ({
  sending: t`Sending`,
  accepted: t`With the agent`,
});

const unconfirmed = () => t`Not confirmed yet. It is sent once Roost is back in reach.`;
const recalled = () => t`It returns to the composer once Roost confirms that the agent does not have it.`;

/** The messages that wait for a session. They stay here until the agent's own record shows them. */
export function Queue({ session }: { session: Session }) {
  const messages = useStore((state) => state.queues[session.id] ?? NONE);
  const { messages: outgoing, isLate } = useOutgoing((one) => one.session === session.id && !one.stranded);
  const queued = messages.filter(({ status }) => status === "queued");
  const due = useStore((state) => queued.filter((message) => !isTimed(state, session, message)).length);
  // A failed message holds nothing up, and gives its own reason.
  const has = (wanted: Message["status"]) => messages.some(({ status }) => status === wanted);
  const isRefusal = has("failed") && !has("unconfirmed") && session.state !== "unknown";
  const paused = said(session, "paused");
  const reason = isRefusal ? queued.length > 0 && paused : session.hold ? said(session.hold, "text") : paused;
  if (!messages.length && !outgoing.length) return null;
  return (
    <section className="queue" aria-label={t`Queue`}>
      {reason && (
        <header className="row toned" data-tone={session.hold?.stalled ? "attention" : "neutral"}>
          {session.paused || session.hold?.stalled ? <CirclePause /> : <Clock />}
          {due > 0 && <strong>{plural({ count: due }, { other: "# queued" })}</strong>}
          <p className="grow" role="status">
            {reason}
          </p>
          {resumesInQueue(session) && canSkip(session) && (
            <Button
              variant="ghost"
              title={t`Leaves the turn unfinished, and goes on with the queue`}
              onClick={() => resumeQueue(session.id, true)}
            >
              {t`Skip`}
            </Button>
          )}
          {resumesInQueue(session) && (
            <Button onClick={() => resumeQueue(session.id)}>{t`Resume queue`}</Button>
          )}
        </header>
      )}
      <ol className="layer">
        {messages.map((message, place) => (
          <RowInTurn key={message.id} place={place}>
            <Pinned session={session} message={message} queued={queued} />
          </RowInTurn>
        ))}
        {outgoing.map((message) => (
          <li key={message.id}>
            <Body
              message={message}
              problem={message.isRecalled ? recalled() : isLate ? unconfirmed() : null}
            />
            {message.at && <Timed at={message.at} />}
            {isLate && (
              <Button variant="ghost" onClick={flush}>
                {t`Retry`}
              </Button>
            )}
            {isLate && !message.isRecalled && (
              <IconButton icon={X} label={t`Take back`} onClick={() => outbox.takeBack(message.id)} />
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}

function Pinned({ session, message, queued }: { session: Session; message: Message; queued: Message[] }) {
  const path = { id: session.id, message: message.id };
  const place = queued.indexOf(message);
  const stuck = message.status === "unconfirmed" || message.status === "failed";
  const trouble =
    message.status === "failed" ? t`This message was not sent.` : t`This message is unconfirmed.`;
  const progress = progressNames()[message.status];
  const cancel = () => attempt(api.delete("sessions/{id}/messages/{message}", { path }));
  const move = (index: number) =>
    attempt(api.patch("sessions/{id}/messages/{message}", { path, body: { index } }));
  const at = useStore((state) => (isTimed(state, session, message) ? message.at : null));
  const setTime = (at: number) => api.patch("sessions/{id}/messages/{message}", { path, body: { at } });
  const askTime = () =>
    openDialog(
      <TimeDialog name={`${session.id}/${message.id}`} text={message.text} at={at} onChoose={setTime} />,
    );
  const commands = (): Command[] => [
    { title: t`Edit…`, icon: Pencil, run: () => openDialog(<EditDialog message={message} />) },
    ...(message.continues
      ? []
      : [{ title: at ? t`Change the time…` : t`Send later…`, icon: Clock, run: askTime }]),
    ...(place > 0 ? [{ title: t`Move up`, icon: ArrowUp, run: () => move(place - 1) }] : []),
    ...(place < queued.length - 1
      ? [{ title: t`Move down`, icon: ArrowDown, run: () => move(place + 1) }]
      : []),
  ];
  return (
    <li>
      <Body message={message} problem={stuck ? (said(message, "problem") ?? trouble) : null} />
      {message.continues && (
        <Badge icon={Bird} title={t`Roost wrote it, to have the agent finish its turn`}>
          {t`From Roost`}
        </Badge>
      )}
      {at && <Timed at={at} />}
      {message.is_command && (
        <Badge tone="attention" icon={SquareSlash}>
          {t`Command`}
        </Badge>
      )}
      {message.instead_of && (
        <Badge icon={Undo2} title={t`The agent first goes back to the message that this one replaces`}>
          {t`Goes back`}
        </Badge>
      )}
      {message.held && !stuck && (
        <Badge tone="attention" title={t`It is kept here, and goes once its machine is back`}>
          {t`Held here`}
        </Badge>
      )}
      {!!message.editing_until && <Badge icon={Pencil}>{t`Being edited`}</Badge>}
      {message.status === "failed" && <Badge tone="error">{t`Not sent`}</Badge>}
      {progress && <Badge tone="working">{progress}</Badge>}
      {stuck && (
        <>
          <Button
            variant="ghost"
            onClick={() => attempt(api.post("sessions/{id}/messages/{message}/retry", { path }))}
          >
            {t`Retry`}
          </Button>
          <Button variant="ghost" onClick={cancel}>
            {t`Drop`}
          </Button>
        </>
      )}
      {place >= 0 && (
        <>
          {at && (
            <Button
              variant="ghost"
              icon={ArrowUp}
              aria-label={t`Send at once`}
              title={t`Send at once`}
              onClick={() => attempt(setTime(0))}
            >
              <span className="roomy">{t`Send at once`}</span>
            </Button>
          )}
          {can(session, "send_now") && !message.now && !at && (
            <Button
              variant="ghost"
              // It keeps its room between two turns, or every row would be wrapped anew.
              className={session.state === "working" ? "" : "unseen"}
              icon={Zap}
              aria-label={t`Send now`}
              title={t`Hand it to the agent during this turn`}
              onClick={() => attempt(api.post("sessions/{id}/messages/{message}/now", { path }))}
            >
              <span className="roomy">{t`Send now`}</span>
            </Button>
          )}
          <Menu commands={commands}>
            <IconButton icon={Ellipsis} label={t`Edit or move`} />
          </Menu>
          <IconButton icon={X} label={t`Cancel message`} onClick={cancel} />
        </>
      )}
    </li>
  );
}

function Timed({ at }: { at: number }) {
  return (
    <Badge icon={Clock} title={formatTime(at, { dateStyle: "full", timeStyle: "long" })}>
      {formatMoment(at)}
    </Badge>
  );
}

function Body({
  message,
  problem,
}: {
  message: Pick<Message, "session" | "text" | "attachments">;
  problem: string | null;
}) {
  return (
    <div className="grow">
      <p className="queued-text">{message.text.slice(0, SHOWN_CHARS)}</p>
      <Attached session={message.session} files={message.attachments} />
      {problem && <p className="error-text">{problem}</p>}
    </div>
  );
}

import { t } from "@lingui/core/macro";
import "./composer.css";
import {
  Activity,
  ArrowUp,
  Clock,
  History,
  LoaderCircle,
  Paperclip,
  Square,
  SquareSlash,
  Zap,
} from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { skimming } from "../palette/skimming";
import type { ViewProps } from "../session/views";
import { editSettings, interrupt } from "../state/actions";
import { agentTitle, can, canInterrupt, runsAsCommand } from "../state/selectors";
import { useStore } from "../state/store";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { extra, extraDialog } from "../ui/extras";
import { InTurn } from "../ui/InTurn";
import { isComposing } from "../ui/Keys";
import { useTouch } from "../ui/useMedia";
import { Attached } from "./Attached";
import { attach, setAttached, useAttached, useUploads } from "./attachments";
import { TimeDialog } from "./later";
import { SettingPickers } from "./SettingPickers";
import { send } from "./sending";
import { triggerAt } from "./trigger";
import { useFileDrop } from "./useFileDrop";
import { isAtEdge, isOneLine, useRecall } from "./useRecall";

const Suggestions = extra(() => import("./Suggestions"));
const EarlierDialog = extraDialog(() => import("./EarlierDialog"));

export function Composer({ session, active }: ViewProps) {
  const { id } = session;
  const attachments = useAttached(id);
  const uploading = useUploads((uploads) => !!uploads[id]);
  const agent = useStore((state) => agentTitle(state, session));
  const showActivity = useStore((state) => state.workspace.settings.show_activity);
  const touch = useTouch();
  const field = useRef<HTMLTextAreaElement>(null);
  const { text, setText, step, recalled, coversDraft } = useRecall(id, field);
  /** Where the caret is, while the field has the keyboard. */
  const [caret, setCaret] = useState<number>();
  /** The start of the word whose list was dismissed. */
  const [dismissed, setDismissed] = useState<number>();
  const picker = useRef<HTMLInputElement>(null);
  const dropping = useFileDrop(field, (files) => attach(id, files));

  const ready = (text.trim() !== "" || attachments.length > 0) && !uploading;
  const canSendNow = session.state === "working" && can(session, "send_now");
  const waits = session.state !== "idle" && session.state !== "starting";

  // A recalled command opens no list, which would take the arrows.
  const trigger = caret === undefined || recalled?.depth ? undefined : triggerAt(text, caret);
  const completes =
    trigger && trigger.start !== dismissed && (trigger.sign === "@" || can(session, "commands"));

  useEffect(() => {
    const element = field.current;
    if (!active || touch || skimming || !element) return;
    if (element.closest(".pane")?.matches(":focus-within, :active")) return;
    element.focus();
    element.setSelectionRange(element.value.length, element.value.length);
  }, [active, touch]);

  function submit(now: boolean, at?: number) {
    if (!ready) return;
    send({ session: id, text, now, attachments, at });
    setText("");
    setDismissed(undefined);
    setAttached(id, []);
    field.current?.focus();
  }

  // The draft may change on another device while the dialog is open.
  const submitLatest = useRef(submit);
  submitLatest.current = submit;
  function sendLater() {
    field.current?.focus(); // the dialog gives the keyboard back to where it was
    openDialog(<TimeDialog name={id} text={text} onChoose={(at) => submitLatest.current(false, at)} />);
  }

  function change({ value, selectionEnd }: HTMLTextAreaElement) {
    setText(value);
    setCaret(selectionEnd);
    if (triggerAt(value, selectionEnd)?.start !== dismissed) setDismissed(undefined);
  }

  function complete(completed: string, end: number) {
    flushSync(() => setText(completed));
    field.current?.setSelectionRange(end, end);
    setCaret(end);
  }

  async function recall(element: HTMLTextAreaElement, by: 1 | -1) {
    if (!(await step(by))) return;
    // The caret goes where the same arrow carries on from.
    const end = by > 0 && !isOneLine(element) ? 0 : element.value.length;
    element.setSelectionRange(end, end);
  }

  function keyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (isComposing(event) || event.defaultPrevented) return;
    if (event.key === "Escape") event.currentTarget.blur();
    const modified = event.metaKey || event.ctrlKey;
    const by = event.key === "ArrowUp" ? 1 : event.key === "ArrowDown" && -1;
    if (by && !(modified || event.shiftKey || event.altKey) && isAtEdge(event.currentTarget, by)) {
      if (by > 0 || recalled) event.preventDefault();
      recall(event.currentTarget, by);
    }
    if (event.key === "Enter" && event.repeat && !event.shiftKey) return event.preventDefault();
    // An on-screen keyboard has no Shift+Enter, so there Enter makes the new line.
    if (event.key !== "Enter" || event.shiftKey || (touch && !modified)) return;
    event.preventDefault();
    submit(modified && canSendNow);
  }

  function paste(event: ClipboardEvent) {
    // Office programs put a picture of the copied text beside the text itself.
    if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    attach(id, [...event.clipboardData.files]);
  }

  return (
    <div className="composer" data-dropping={dropping}>
      {completes && (
        <Suggestions
          session={id}
          text={text}
          trigger={trigger}
          field={field}
          onComplete={complete}
          onDismiss={() => setDismissed(trigger.start)}
        />
      )}
      {coversDraft && (
        <p className="composer-notes row muted">
          <History />
          <span className="grow">{t`An earlier message. Your draft is kept.`}</span>
          <Button variant="ghost" onClick={() => setText("")}>
            {recalled?.depth ? t`Back to the draft` : t`Discard`}
          </Button>
        </p>
      )}
      {(attachments.length > 0 || uploading || runsAsCommand(session, text)) && (
        <div className="composer-notes row wrap">
          {runsAsCommand(session, text) && (
            <Badge tone="attention" icon={SquareSlash}>
              {t`Runs as a command`}
            </Badge>
          )}
          <Attached session={id} files={attachments} onChange={(left) => setAttached(id, left)} />
          {uploading && (
            <span className="row muted">
              <LoaderCircle className="spin" /> {t`Uploading…`}
            </span>
          )}
        </div>
      )}
      <div className="composer-field" data-text={text}>
        <textarea
          ref={field}
          rows={1}
          aria-label={t`Message`}
          placeholder={waits ? t`Queue a message…` : t`Message ${agent}…`}
          value={text}
          onChange={(event) => change(event.target)}
          onSelect={(event) => setCaret(event.currentTarget.selectionEnd)}
          onBlur={() => setCaret(undefined)}
          onKeyDown={keyDown}
          onPaste={paste}
        />
        {touch && !text && (
          <IconButton
            icon={History}
            label={t`Earlier messages`}
            onClick={() => openDialog(<EarlierDialog session={id} />)}
          />
        )}
      </div>
      <div className="composer-bar row">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            attach(id, [...(target.files ?? [])]);
            target.value = "";
          }}
        />
        <IconButton icon={Paperclip} label={t`Attach files`} onClick={() => picker.current?.click()} />
        <InTurn>
          <SettingPickers session={session} />
        </InTurn>
        <Button
          variant="ghost"
          icon={Activity}
          className="activity"
          aria-label={t`Activity`}
          aria-pressed={showActivity}
          title={t`Show thinking and terminal output`}
          onClick={() => editSettings({ show_activity: !showActivity })}
        >
          <span className="roomy">{t`Activity`}</span>
        </Button>
        <span className="grow" />
        {canInterrupt(session) && (
          <Button
            icon={Square}
            className="stop"
            aria-label={t`Stop`}
            title={t`Interrupt this turn`}
            onClick={() => interrupt(id)}
          >
            <span className="roomy">{t`Stop`}</span>
          </Button>
        )}
        {canSendNow && ready && (
          <Button
            icon={Zap}
            aria-label={t`Send now`}
            title={t`Hand it to the agent during this turn`}
            onClick={() => submit(true)}
          >
            <span className="roomy">{t`Send now`}</span>
          </Button>
        )}
        <IconButton
          icon={Clock}
          className="send-later"
          label={t`Send later`}
          disabled={!ready}
          onClick={sendLater}
        />
        <IconButton
          icon={ArrowUp}
          variant="primary"
          label={waits ? t`Queue message` : t`Send message`}
          disabled={!ready}
          onClick={() => submit(false)}
        />
      </div>
    </div>
  );
}

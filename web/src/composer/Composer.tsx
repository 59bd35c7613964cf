import { t } from "@lingui/core/macro";
import { formatBytes } from "../ui/format";
import "./composer.css";
import { Activity, ArrowUp, LoaderCircle, Paperclip, Square, SquareSlash, X, Zap } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, useEffect, useRef } from "react";
import { skimming } from "../palette/skimming";
import type { ViewProps } from "../session/views";
import { editSettings, interrupt } from "../state/actions";
import { agentTitle, can, canInterrupt, runsAsCommand } from "../state/selectors";
import { useStore } from "../state/store";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { isComposing } from "../ui/Keys";
import { useTouch } from "../ui/useMedia";
import { attach, setAttached, useAttached, useUploads } from "./attachments";
import { setDraft, useDraft } from "./drafts";
import { SettingPickers } from "./SettingPickers";
import { send } from "./sending";
import { useFileDrop } from "./useFileDrop";

export function Composer({ session, active }: ViewProps) {
  const { id } = session;
  const text = useDraft(id);
  const attachments = useAttached(id);
  const uploading = useUploads((uploads) => !!uploads[id]);
  const agent = useStore((state) => agentTitle(state, session));
  const showActivity = useStore((state) => state.workspace.settings.show_activity);
  const touch = useTouch();
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const dropping = useFileDrop(field, (files) => attach(id, files));

  const ready = (text.trim() !== "" || attachments.length > 0) && !uploading;
  const canSendNow = session.state === "working" && can(session, "send_now");
  const waits = session.state !== "idle" && session.state !== "starting";

  useEffect(() => {
    const element = field.current;
    if (!active || touch || skimming || !element) return;
    if (element.closest(".pane")?.matches(":focus-within, :active")) return;
    element.focus();
    element.setSelectionRange(element.value.length, element.value.length);
  }, [active, touch]);

  function submit(now: boolean) {
    if (!ready) return;
    send({ session: id, text, now, attachments });
    setDraft(id, "");
    setAttached(id, []);
    field.current?.focus();
  }

  function keyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (isComposing(event)) return;
    if (event.key === "Escape") event.currentTarget.blur();
    const modified = event.metaKey || event.ctrlKey;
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
      {(attachments.length > 0 || uploading || runsAsCommand(session, text)) && (
        <div className="composer-notes row wrap">
          {runsAsCommand(session, text) && (
            <Badge tone="attention" icon={SquareSlash}>
              {t`Runs as a command`}
            </Badge>
          )}
          {attachments.map((file) => (
            <span key={file.path} className="attachment row">
              <Paperclip />
              <span className="truncate">{file.name}</span>
              <span className="muted">{formatBytes(file.size)}</span>
              <IconButton
                icon={X}
                label={t`Remove ${{ name: file.name }}`}
                onClick={() =>
                  setAttached(
                    id,
                    attachments.filter((other) => other !== file),
                  )
                }
              />
            </span>
          ))}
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
          onChange={(event) => setDraft(id, event.target.value)}
          onKeyDown={keyDown}
          onPaste={paste}
        />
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
        <SettingPickers session={session} />
        <Button
          variant="ghost"
          icon={Activity}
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

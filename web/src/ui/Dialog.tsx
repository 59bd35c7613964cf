import { t } from "@lingui/core/macro";
import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { type FormEvent, type KeyboardEvent, type ReactNode, Suspense, useState } from "react";
import { create } from "zustand";
import { errorText } from "../api/client";
import { Button, IconButton } from "./Button";
import { isComposing } from "./Keys";
import { toast } from "./toast";

const useDialog = create<{ dialog?: ReactNode; opener?: Element | null; count: number }>(() => ({
  count: 0,
}));

/** Show a `<Dialog>`, in place of any that is open. */
export function openDialog(dialog: ReactNode): void {
  useDialog.setState((open) => ({
    dialog,
    opener: open.dialog ? open.opener : document.activeElement,
    count: open.count + 1,
  }));
}

export function closeDialog(): void {
  useDialog.setState({ dialog: undefined });
}

/** Gives a test of whether the dialog that is open now still is, for an answer that may come late. */
export function whileOpen(): () => boolean {
  const { count } = useDialog.getState();
  return () => useDialog.getState().count === count && !!useDialog.getState().dialog;
}

export function DialogHost() {
  const { dialog, count } = useDialog();
  return <Suspense key={count}>{dialog}</Suspense>;
}

interface Props {
  title: string;
  children: ReactNode;
  className?: string;
  /** The title is for screen readers only. */
  bare?: boolean;
  /** A click outside does not close it. */
  stays?: boolean;
}

export function Dialog({ title, children, className = "", bare, stays }: Props) {
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        <Radix.Overlay className="overlay">
          <Radix.Content
            className={`floating dialog ${className}`}
            aria-describedby={undefined}
            onOpenAutoFocus={focusFirstField}
            onCloseAutoFocus={returnFocus}
            onKeyDownCapture={dropHeldEnter}
            onInteractOutside={(event) => stays && event.preventDefault()}
          >
            <header className={bare ? "visually-hidden" : "row"}>
              <Radix.Title className="grow">{title}</Radix.Title>
              {!bare && <IconButton icon={X} label={t`Close`} onClick={closeDialog} />}
            </header>
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** Ignores an Enter that is still down from opening the dialog. */
function dropHeldEnter(event: KeyboardEvent): void {
  if (event.key === "Enter" && event.repeat && !(event.target instanceof HTMLTextAreaElement))
    event.preventDefault();
}

function focusFirstField(event: Event): void {
  const dialog = event.target as HTMLElement;
  const field =
    dialog.querySelector<HTMLElement>("[data-autofocus=true]") ??
    dialog.querySelector<HTMLElement>(":checked, .input, [cmdk-input], [type=submit]");
  if (!field) return;
  event.preventDefault();
  field.focus();
  if (field instanceof HTMLInputElement) field.select();
}

function returnFocus(event: Event): void {
  event.preventDefault();
  const { dialog, opener } = useDialog.getState();
  if (!dialog && document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
}

interface FormProps extends Props {
  action: string;
  danger?: boolean;
  /**
   * The form's action. The dialog closes when it resolves; if it fails, the dialog shows why and keeps what
   * was typed.
   */
  onSubmit: (form: FormData) => Promise<unknown>;
  /**
   * For a form that keeps its fields with `useTyped`: forgets them, after its action or Cancel.
   * Any other form ignores a click outside once something is typed in it.
   */
  forget?: () => void;
}

export function FormDialog({ action, danger, onSubmit, forget, children, ...dialog }: FormProps) {
  const [status, setStatus] = useState<{ busy?: boolean; error?: string }>({});
  const [isEdited, setEdited] = useState(false);
  // Its action goes on, and what was typed is needed again should that fail.
  const onlyCloses = status.busy && !!forget;
  function leave() {
    closeDialog();
    if (!onlyCloses) forget?.();
  }
  async function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    if (status.busy) return;
    setStatus({ busy: true });
    const isOpen = whileOpen();
    try {
      await onSubmit(new FormData(event.currentTarget));
      if (isOpen()) closeDialog();
      forget?.();
    } catch (error) {
      if (isOpen()) setStatus({ error: errorText(error) });
      else toast(errorText(error), "error");
    }
  }
  return (
    <Dialog {...dialog} stays={dialog.stays || (isEdited && !forget)}>
      <form className="stack" onSubmit={submit} onKeyDown={submitByKey} onInput={() => setEdited(true)}>
        {children}
        {status.error && (
          <p ref={bringIntoView} className="error-text" role="alert">
            {status.error}
          </p>
        )}
        <div className="dialog-actions">
          {/* The Enter that opened it, pressed once too often, must not confirm. */}
          <Button data-autofocus={danger} onClick={leave}>
            {onlyCloses ? t`Close` : t`Cancel`}
          </Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} disabled={status.busy}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

/** Scrolls to an error, which in a long form would appear below the edge. */
function bringIntoView(error: HTMLElement | null): void {
  error?.scrollIntoView({ block: "center" });
}

function submitByKey(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey) || isComposing(event)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

/** Ask before something that cannot be undone. */
export function confirm(title: string, text: string, action: string, run: () => Promise<unknown>): void {
  openDialog(
    <FormDialog title={title} action={action} danger onSubmit={run}>
      <p className="muted">{text}</p>
    </FormDialog>,
  );
}

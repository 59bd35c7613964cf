import { t } from "@lingui/core/macro";
import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { readable } from "./keys";
import type { HostedTerminal } from "./terminal";
import { forgetUnsent, unsentOf, useUnsent } from "./unsent";

/** Shows the keys that did not reach the program. Only the user sends them, and never into a dialog. */
export function UnsentKeys({ session, terminal }: { session: Session; terminal?: HostedTerminal }) {
  const unsent = useUnsent(session.id);
  if (!unsent) return null;
  const inDialog = session.state === "blocked";

  function dismiss() {
    forgetUnsent(session.id);
    terminal?.stopKeeping();
    terminal?.xterm.focus();
  }

  function send() {
    const keys = unsentOf(session.id)?.keys; // a first click, or another tab, may have sent them
    if (keys && terminal?.link.type(keys)) dismiss();
  }

  return (
    <section className="banner unsent-keys" data-tone="attention" aria-label={t`Unsent keys`}>
      <p role="status">
        {inDialog
          ? t`These keys are held, because they would answer the dialog that is open.`
          : unsent.unsure
            ? t`These keys may not have arrived. Check the screen first.`
            : t`These keys were not sent.`}
      </p>
      <pre>{readable(unsent.keys)}</pre>
      <CopyButton text={readable(unsent.keys)} label={t`Copy keys`} />
      <Button variant="ghost" onClick={dismiss}>
        {t`Discard`}
      </Button>
      <Button disabled={inDialog || terminal?.link.state !== "open"} onClick={send}>
        {t`Send`}
      </Button>
    </section>
  );
}

import { t } from "@lingui/core/macro";
import { useEffect, useState } from "react";
import { errorText } from "../api/client";
import { closeDialog, Dialog } from "../ui/Dialog";
import { giveBack } from "./drafts";
import { EarlierMessages } from "./earlier";

const SHOWN = 20;

/** Earlier messages to pick from, for a device without an Up key. */
export default function EarlierDialog({ session }: { session: string }) {
  const [{ texts, error }, setFound] = useState<{ texts?: string[]; error?: string }>({});
  useEffect(() => {
    new EarlierMessages(session).newest(SHOWN).then(
      (found) => setFound({ texts: found }),
      (failure) => setFound({ error: errorText(failure) }),
    );
  }, [session]);
  function pick(text: string) {
    giveBack(session, text);
    closeDialog();
  }
  return (
    <Dialog title={t`Earlier messages`}>
      {error && <p className="error-text">{error}</p>}
      {texts?.length === 0 && <p className="muted">{t`No messages yet`}</p>}
      <ul className="earlier">
        {texts?.map((text) => (
          <li key={text}>
            <button type="button" className="menu-item" onClick={() => pick(text)}>
              <span className="queued-text">{text}</span>
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

import { t } from "@lingui/core/macro";
import "./key-row.css";
import { CornerDownLeft } from "lucide-react";
import type { FormEvent, MouseEvent } from "react";
import { useTyped } from "../typed/useTyped";
import { Button, IconButton } from "./Button";
import { VERBATIM } from "./Field";
import { isComposing } from "./Keys";
import { toast } from "./toast";

const wordsByTarget = () => ({
  terminal: {
    keys: t`Terminal keys`,
    field: t`Text for the terminal`,
    offline: t`The terminal is not connected. Try again in a moment.`,
  },
  window: {
    keys: t`Window keys`,
    field: t`Text for the window`,
    offline: t`The window is not connected. Try again in a moment.`,
  },
});

interface Props {
  /** What the keys go to. */
  target: "terminal" | "window";
  session: string;
  keys: { label: string; name: string; held?: boolean; press: () => unknown }[];
  /** Sends typed text, and says whether it went. */
  onType: (text: string, enter: boolean) => boolean;
}

/** Keeps a press from moving the focus, so that the keyboard stays up. */
const keepFocus = (event: MouseEvent) => event.preventDefault();

/** The keys that an on-screen keyboard lacks, and a field that sends only finished text. */
export function KeyRow({ target, session, keys, onType }: Props) {
  const [text, setText] = useTyped(`${target}/${session}`, "");
  const words = wordsByTarget()[target];

  function type(enter: boolean) {
    if (onType(text, enter)) setText("");
    else toast(words.offline, "error");
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    type(true);
  }

  return (
    <form className="key-row" onSubmit={submit}>
      <fieldset aria-label={words.keys}>
        {keys.map(({ label, name, held, press }) => (
          <Button
            key={name}
            aria-label={name}
            aria-pressed={held}
            variant={held ? "primary" : "plain"}
            onMouseDown={keepFocus}
            onClick={press}
          >
            {label}
          </Button>
        ))}
      </fieldset>
      <div className="row">
        <input
          className="input"
          aria-label={words.field}
          placeholder={t`Type here…`}
          enterKeyHint="send"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && isComposing(event) && event.preventDefault()}
          {...VERBATIM}
        />
        <Button
          disabled={!text}
          onMouseDown={keepFocus}
          title={t`Type it without Enter`}
          onClick={() => type(false)}
        >
          {t`Type`}
        </Button>
        <IconButton
          icon={CornerDownLeft}
          variant="primary"
          type="submit"
          label="Enter"
          onMouseDown={keepFocus}
        />
      </div>
    </form>
  );
}

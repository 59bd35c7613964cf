import "./key-row.css";
import { CornerDownLeft } from "lucide-react";
import { type FormEvent, useState } from "react";
import { Button, IconButton } from "./Button";
import { VERBATIM } from "./Field";
import { isComposing } from "./Keys";
import { toast } from "./toast";

interface Props {
  /** What the keys go to, with a capital. */
  target: string;
  keys: { label: string; name: string; held?: boolean; press: () => unknown }[];
  /** Returns whether it was sent. */
  onType: (text: string, enter: boolean) => boolean;
}

/** The keys that an on-screen keyboard lacks, and a field that sends only finished text. */
export function KeyRow({ target, keys, onType }: Props) {
  const [text, setText] = useState("");
  const noun = target.toLowerCase();

  function type(enter: boolean) {
    if (onType(text, enter)) setText("");
    else toast(`The ${noun} is not connected. Try again in a moment.`, "error");
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    type(true);
  }

  return (
    <form className="key-row" onSubmit={submit}>
      <fieldset aria-label={`${target} keys`}>
        {keys.map(({ label, name, held, press }) => (
          // Leaving the focus where it is keeps the keyboard up.
          <Button
            key={name}
            aria-label={name}
            aria-pressed={held}
            variant={held ? "primary" : "plain"}
            onMouseDown={(event) => event.preventDefault()}
            onClick={press}
          >
            {label}
          </Button>
        ))}
      </fieldset>
      <div className="row">
        <input
          className="input"
          aria-label={`Text for the ${noun}`}
          placeholder="Type here…"
          enterKeyHint="send"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && isComposing(event) && event.preventDefault()}
          {...VERBATIM}
        />
        <Button disabled={!text} title="Type it without Enter" onClick={() => type(false)}>
          Type
        </Button>
        <IconButton icon={CornerDownLeft} variant="primary" type="submit" label="Enter" />
      </div>
    </form>
  );
}

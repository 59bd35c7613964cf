import { t } from "@lingui/core/macro";
import { useState } from "react";
import { useTyped } from "../typed/useTyped";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Field, VERBATIM } from "../ui/Field";
import { formatTime } from "../ui/format";
import { type Misread, readTime, writeTime } from "./when";

const QUICK = ["30m", "1h", "5h", "03:00", "08:00"];

interface Props {
  /** The key under which the typed time is kept. */
  name: string;
  /** The message's text. */
  text: string;
  /** The time that it has so far. */
  at?: number | null;
  onChoose: (at: number) => unknown;
}

const problems = (given: string): Record<Misread, string> => ({
  unreadable: t`“${given}” is not a time. Write it as 03:00, 2027-01-31 03:00, 90m or 15s.`,
  passed: t`“${given}” has passed. Give a time that is still to come.`,
  too_far: t`A message can be timed at most a year ahead.`,
});

/** Asks when a message is to be sent, and shows how the answer is understood. */
export default function TimeDialog({ name, text, at, onChoose }: Props) {
  const initial = at ? writeTime(at) : "";
  const [typed, setTyped] = useTyped(`time/${name}`, initial);
  const [refused, setRefused] = useState<string>();
  const read = () => readTime(typed, Date.now() / 1000);
  const understood = read();

  async function submit() {
    const chosen = read();
    if (typeof chosen === "number") return onChoose(chosen);
    setRefused(typed);
    throw new Error(""); // the reason is shown below, for only as long as it holds
  }

  return (
    <FormDialog
      title={at ? t`Change the time` : t`Send later`}
      action={t`Schedule`}
      onSubmit={submit}
      forget={() => setTyped(initial)}
    >
      {text && <p className="quoted queued-text">{text}</p>}
      <Field
        label={t`When`}
        hint={t`A time of day (03:00), a date and time (2027-01-31 03:00), or a delay (90m).`}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        {...VERBATIM}
      />
      <div className="row wrap">
        {QUICK.map((choice) => (
          <Button key={choice} aria-pressed={typed === choice} onClick={() => setTyped(choice)}>
            {choice}
          </Button>
        ))}
      </div>
      {typeof understood !== "number" && refused === typed ? (
        <p className="error-text" role="alert">
          {typed.trim() ? problems(typed.trim())[understood] : t`Say when to send it.`}
        </p>
      ) : (
        <p className="understood" role="status">
          {typeof understood === "number" &&
            t`Goes out on ${{ time: formatTime(understood, { dateStyle: "full", timeStyle: "long" }) }}.`}
        </p>
      )}
    </FormDialog>
  );
}

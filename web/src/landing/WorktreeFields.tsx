import { t } from "@lingui/core/macro";
import "./landing.css";
import { useEffect, useId, useState } from "react";
import { api } from "../api/client";
import { useGet } from "../api/useGet";
import { Button } from "../ui/Button";
import { Field, VERBATIM } from "../ui/Field";
import { Output, revealed } from "./Output";

const TYPING_MS = 250;
const POLL_MS = 400;
const SHOWN_CHARACTERS = 64_000;

interface Value {
  /** The branch, tag or commit to begin from. Empty for the current commit. */
  base: string;
  /** The set-up command. Null for the one that the repository's last worktree had. */
  setup: string | null;
}

interface Props {
  machine: string;
  cwd: string;
  value: Value;
  onChange: (edit: Partial<Value>) => void;
}

/** Where a new worktree begins, and its set-up command. A repository's own command is shown, to be taken. */
export function WorktreeFields({ machine, cwd, value, onChange }: Props) {
  const id = useId();
  const [folder, setFolder] = useState(cwd);
  useEffect(() => {
    const timer = setTimeout(() => setFolder(cwd), TYPING_MS);
    return () => clearTimeout(timer);
  }, [cwd]);
  const { data, error } = useGet(
    "worktrees/start",
    folder.trim() ? { machine, query: { cwd: folder.trim() } } : null,
  );
  const start = error ? undefined : data;
  const setup = value.setup ?? start?.setup ?? "";
  return (
    <>
      {error && <p className="muted">{error}</p>}
      <Field
        label={t`Begin from`}
        placeholder={start?.branch ?? t`The current commit`}
        list={`${id}-branches`}
        value={value.base}
        onChange={(event) => onChange({ base: event.target.value.trim() })}
        {...VERBATIM}
      />
      <datalist id={`${id}-branches`}>
        {start?.branches.map((branch) => (
          <option key={branch} value={branch} />
        ))}
      </datalist>
      <div className="field">
        <label htmlFor={id}>{t`Set-up command`}</label>
        <textarea
          id={id}
          className="input setup-command"
          rows={Math.min(6, setup.split("\n").length)}
          placeholder="npm install" // untranslated
          aria-describedby={`${id}-hint`}
          value={setup}
          onChange={(event) => onChange({ setup: event.target.value })}
          {...VERBATIM}
        />
        <small
          id={`${id}-hint`}
        >{t`Runs before the agent starts, and is remembered for this repository.`}</small>
      </div>
      {start?.offered && start.offered !== setup.trim() && (
        <details className="setup-offer" open={start.offer_is_new || undefined}>
          <summary>{t`The repository offers a set-up command`}</summary>
          <div className="stack">
            <pre className="git-output">{revealed(start.offered)}</pre>
            <Button onClick={() => onChange({ setup: start.offered })}>{t`Use this command`}</Button>
          </div>
        </details>
      )}
    </>
  );
}

interface OutputProps {
  machine: string;
  /** The `progress` that a launch was sent with. */
  progress?: string;
  label?: string;
}

/** What a worktree's set-up prints, as it does. */
export function SetupOutput({ machine, progress, label }: OutputProps) {
  const [text, setText] = useState("");
  useEffect(() => {
    setText("");
    if (!progress) return;
    const stop = new AbortController();
    (async () => {
      for (let after = 0; !stop.signal.aborted; ) {
        const part = await api
          .get("worktrees/progress/{id}", {
            machine,
            path: { id: progress },
            query: { after },
            signal: stop.signal,
          })
          .catch(() => undefined); // the launch itself says what is wrong
        if (part?.output && !stop.signal.aborted) {
          setText((shown) => (shown + part.output).slice(-SHOWN_CHARACTERS));
          after = part.next;
        }
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    })();
    return () => stop.abort();
  }, [machine, progress]);
  if (!text) return null;
  return (
    <div className="field setup-output">
      {label && <span>{label}</span>}
      <Output text={text} label={label ?? t`Set-up output`} />
    </div>
  );
}

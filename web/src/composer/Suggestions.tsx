import { t } from "@lingui/core/macro";
import { type RefObject, useEffect, useEffectEvent, useId, useLayoutEffect, useState } from "react";
import { api, errorText } from "../api/client";
import type { Schema } from "../api/types";
import { useGet } from "../api/useGet";
import { said } from "../i18n/said";
import { ANSWER_MS } from "../sync/connection";
import { baseName } from "../ui/format";
import { completed, matchingCommands } from "./completion";
import type { Trigger } from "./trigger";

const PAUSE_MS = 60;

interface Props {
  session: string;
  text: string;
  trigger: Trigger;
  field: RefObject<HTMLTextAreaElement | null>;
  onComplete: (text: string, caret: number) => void;
  onDismiss: () => void;
}

interface Offer {
  label: string;
  options: { value: string; name: string; detail: string }[];
  /** The options answer an earlier query, so no key takes one. */
  isStale?: boolean;
  /** Shown in place of options. */
  note?: string;
}

/** The list above the composer, of commands or of files. */
export default function Suggestions(props: Props) {
  return props.trigger.sign === "/" ? <Commands {...props} /> : <Files {...props} />;
}

/** Each session's commands as last heard, to show while they are asked for again. */
const knownCommands = new Map<string, Schema<"Command">[]>();

function Commands(props: Props) {
  const { session: id, trigger } = props;
  const { data = knownCommands.get(id), error } = useGet("sessions/{id}/commands", { path: { id } });
  useEffect(() => {
    if (data) knownCommands.set(id, data);
  }, [id, data]);
  const options = matchingCommands(data ?? [], trigger.query).map((command) => ({
    value: command.name,
    name: `/${command.name}`,
    detail: said(command, "description"),
  }));
  return <List {...props} label={t`Commands`} options={options} note={error} />;
}

function Files(props: Props) {
  const { session: id } = props;
  const { query } = props.trigger;
  const [found, setFound] = useState<{ query?: string; paths: string[]; error?: string }>({ paths: [] });
  useEffect(() => {
    const stop = new AbortController();
    async function ask() {
      const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(ANSWER_MS)]);
      const answer = await api.get("sessions/{id}/files", { path: { id }, query: { q: query }, signal }).then(
        (paths) => ({ paths }),
        (error) => ({ paths: [], error: errorText(error) }),
      );
      if (!stop.signal.aborted) setFound({ query, ...answer });
    }
    const timer = setTimeout(ask, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [id, query]);
  const isStale = found.query !== query;
  const options = found.paths.map((path) => {
    const name = baseName(path);
    return { value: path, name, detail: path.slice(0, -name.length) };
  });
  const note = isStale ? t`Searching…` : (found.error ?? t`No file matches.`);
  return <List {...props} label={t`Files`} options={options} isStale={isStale} note={note} />;
}

function List({ text, trigger, field, onComplete, onDismiss, label, options, isStale, note }: Props & Offer) {
  const id = useId();
  const [moved, setMoved] = useState<{ query: string; value?: string }>();
  const chosen = moved?.query === trigger.query ? moved.value : undefined;
  const at = Math.max(
    0,
    options.findIndex(({ value }) => value === chosen),
  );
  const active = options[at];
  const activeId = active && `${id}-${at}`;
  const take = (value: string) => onComplete(...completed(text, trigger, value));

  // The field is a combobox only while it has a list. Otherwise it is a text box of many lines.
  useLayoutEffect(() => {
    const element = field.current;
    if (!element || !activeId) return;
    const attributes = Object.entries({
      role: "combobox",
      "aria-expanded": "true",
      "aria-autocomplete": "list",
      "aria-controls": id,
      "aria-activedescendant": activeId,
    });
    for (const [name, value] of attributes) element.setAttribute(name, value);
    document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
    return () => {
      for (const [name] of attributes) element.removeAttribute(name);
    };
  }, [field, id, activeId]);

  /** Handles a key, and says whether it was the list's. */
  function press(key: string): boolean {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const isWhole = trigger.sign === "/" && active?.value === trigger.query;
    if (key === "Escape" && (active || note)) onDismiss();
    else if (step && active)
      setMoved({ query: trigger.query, value: options.at((at + step) % options.length)?.value });
    else if (key !== "Tab" && (key !== "Enter" || isWhole)) return false;
    else if (active && !isStale) take(active.value);
    else return !!isStale;
    return true;
  }
  const keyDown = useEffectEvent((event: KeyboardEvent) => {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey);
    if (isPlain && !event.isComposing && event.keyCode !== 229 && press(event.key)) event.preventDefault();
  });
  useLayoutEffect(() => {
    const stop = new AbortController();
    field.current?.addEventListener("keydown", (event) => keyDown(event), { signal: stop.signal });
    return () => stop.abort();
  }, [field]);

  if (!active) {
    return (
      note && (
        <p className="floating suggestions muted" role="status">
          {note}
        </p>
      )
    );
  }
  return (
    <div
      id={id}
      className="floating suggestions"
      role="listbox"
      aria-label={label}
      aria-busy={isStale}
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()} // the field keeps the keyboard
    >
      {options.map(({ value, name, detail }, place) => (
        // biome-ignore lint/a11y: the field has the focus and takes the keys
        <div
          key={value}
          id={`${id}-${place}`}
          className="menu-item"
          role="option"
          aria-selected={place === at}
          data-selected={place === at}
          title={detail}
          onClick={() => take(value)}
        >
          <span className="truncate">{name}</span> <span className="grow truncate muted">{detail}</span>
        </div>
      ))}
    </div>
  );
}

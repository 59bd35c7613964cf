import { t } from "@lingui/core/macro";
import { Search, SlidersHorizontal } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useSearchParams } from "wouter";
import type { Event } from "../api/types";
import { useGet } from "../api/useGet";
import { shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { Button, IconButton } from "../ui/Button";
import { Field, VERBATIM } from "../ui/Field";
import { usePhone } from "../ui/useMedia";
import { type Query, useVersion } from "./usePages";

const TYPING_MS = 150;
const NAMES = ["agent", "machine", "folder", "from", "to"];

/** The filters in the address, as the API takes them. Days are this device's, and include both ends. */
export function filterOf(params: URLSearchParams): Query {
  const midnight = (name: string, daysOn: number) => {
    const day = new Date(`${params.get(name)}T00:00`);
    return day.setDate(day.getDate() + daysOn) / 1000 || undefined;
  };
  return {
    provider: params.get("agent") ?? undefined,
    machine: params.get("machine") ?? undefined,
    folder: params.get("folder") ?? undefined,
    since: midnight("from", 0),
    until: midnight("to", 1),
  };
}

export const changesHistory = (event: Event) =>
  event.type === "snapshot" ||
  event.type === "session_removed" ||
  (event.type === "session" &&
    (event.session.archived || event.session.state === "starting" || event.session.external));

/** The search text and the filters. They live in the address, so that Back returns to the same list. */
export function Filters() {
  const [params, setParams] = useSearchParams();
  const narrowed = NAMES.some((name) => params.has(name));
  const phone = usePhone();
  const [unfolded, setUnfolded] = useState(narrowed);
  const { data } = useGet("history/choices", {}, useVersion(changesHistory));
  const providers = useStore((state) => state.providers);
  const machines = Object.values(useStore((state) => state.machines));

  function set(names: string[], value: string) {
    const next = new URLSearchParams(location.search);
    for (const name of names) value ? next.set(name, value) : next.delete(name);
    setParams(next, { replace: true });
  }
  const bound = (name: string) => ({
    value: params.get(name) ?? "",
    onChange: (event: { target: { value: string } }) => set([name], event.target.value),
  });

  return (
    <search className="history-filters">
      <div className="history-text row">
        <SearchField text={params.get("q") ?? ""} onText={(text) => set(["q"], text)} focused={!phone} />
        {phone && (
          <IconButton
            icon={SlidersHorizontal}
            label={t`Filters`}
            aria-expanded={unfolded}
            onClick={() => setUnfolded(!unfolded)}
          />
        )}
      </div>
      {(unfolded || !phone) && (
        <>
          <Choice
            label={t`Agent`}
            values={data?.providers}
            name={(value) => providers.find(({ name }) => name === value)?.title ?? value}
            {...bound("agent")}
          />
          {machines.length > 1 && (
            <Choice
              label={t`Machine`}
              values={machines.map(({ id }) => id)}
              name={(value) => machines.find(({ id }) => id === value)?.name ?? value}
              {...bound("machine")}
            />
          )}
          <Choice
            label={t`Folder`}
            values={data?.folders}
            name={(value) => shortPath(useStore.getState(), value)}
            {...bound("folder")}
          />
          <Field label={t`From`} type="date" max="9999-12-31" {...bound("from")} />
          <Field label={t`To`} type="date" max="9999-12-31" {...bound("to")} />
          {narrowed && (
            <Button variant="ghost" onClick={() => set(NAMES, "")}>
              {t`Clear filters`}
            </Button>
          )}
        </>
      )}
    </search>
  );
}

function SearchField({
  text,
  onText,
  focused,
}: {
  text: string;
  onText: (text: string) => void;
  focused: boolean;
}) {
  const input = useRef<HTMLInputElement>(null);
  const typing = useRef<number>(undefined);
  // The field is left to the browser while it is typed in, so that a composition is never disturbed.
  useEffect(() => {
    if (input.current && !typing.current && input.current.value !== text) input.current.value = text;
  }, [text]);
  useEffect(() => {
    if (focused) input.current?.focus();
    return () => clearTimeout(typing.current);
  }, [focused]);
  return (
    <>
      <Search />
      <input
        ref={input}
        className="input"
        type="search"
        aria-label={t`Search all conversations`}
        placeholder={t`Search all conversations`}
        enterKeyHint="search"
        {...VERBATIM}
        onChange={({ target }) => {
          clearTimeout(typing.current);
          typing.current = window.setTimeout(() => {
            typing.current = undefined;
            onText(target.value);
          }, TYPING_MS);
        }}
        onKeyDown={(event) => {
          if (event.key !== "ArrowDown" || event.nativeEvent.isComposing) return;
          event.preventDefault();
          document.querySelector<HTMLElement>("[data-row] a")?.focus();
        }}
      />
    </>
  );
}

interface ChoiceProps {
  label: string;
  values?: string[];
  name: (value: string) => string;
  value: string;
  onChange: (event: { target: { value: string } }) => void;
}

function Choice({ label, values = [], name, ...select }: ChoiceProps) {
  return (
    <label className="field">
      <span>{label}</span>
      <select className="input" aria-label={label} {...select}>
        {[...new Set(["", ...values, select.value])].map((value) => (
          <option key={value} value={value}>
            {value ? name(value) : t`All`}
          </option>
        ))}
      </select>
    </label>
  );
}

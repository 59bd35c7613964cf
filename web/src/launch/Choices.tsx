import { t } from "@lingui/core/macro";
import { X } from "lucide-react";
import { useId } from "react";
import type { ProviderInfo, Session } from "../api/types";
import { useGet } from "../api/useGet";
import { said } from "../i18n/said";
import { IconButton } from "../ui/Button";

/** An agent with its model and mode. Null leaves one to the agent's own settings. */
export interface Choice {
  provider: string;
  model: string | null;
  mode: string | null;
}

export const choiceOf = (provider: string): Choice => ({ provider, model: null, mode: null });

interface Props {
  machine: string;
  value: Choice;
  onChange: (edit: Partial<Choice>) => void;
}

/**
 * The pickers of a model and a mode. Give it a `key` of the machine and agent, so that it never shows
 * another's lists.
 */
export function ModelAndMode({ machine, value, onChange }: Props) {
  const { data, error } = useGet("providers/{name}/offers", { machine, path: { name: value.provider } });
  const shows = (noun: "model" | "mode") => value[noun] || !(data || error) || !!data?.[`${noun}s`].length;
  return (
    <>
      {shows("model") && (
        <Select
          label={t`Model`}
          options={data?.models}
          value={value.model}
          onChange={(model) => onChange({ model })}
        />
      )}
      {shows("mode") && (
        <Select
          label={t`Mode`}
          options={data?.modes}
          value={value.mode}
          onChange={(mode) => onChange({ mode })}
        />
      )}
    </>
  );
}

/** One more agent that gets the same task. */
export function Rival({
  agents,
  onRemove,
  ...props
}: Props & { agents: ProviderInfo[]; onRemove: () => void }) {
  const id = useId();
  const { machine, value, onChange } = props;
  return (
    <fieldset className="choices" aria-label={t`Compare with`}>
      <div className="field">
        <label htmlFor={id}>{t`Compare with`}</label>
        <select
          id={id}
          className="input"
          value={value.provider}
          onChange={(event) => onChange(choiceOf(event.target.value))}
        >
          {agents.map((agent) => (
            <option key={agent.name} value={agent.name}>
              {said(agent, "title")}
            </option>
          ))}
        </select>
      </div>
      <ModelAndMode key={`${machine} ${value.provider}`} {...props} />
      <IconButton icon={X} label={t`Remove this agent`} onClick={onRemove} />
    </fieldset>
  );
}

interface SelectProps {
  label: string;
  options?: Session["models"];
  value: string | null;
  onChange: (value: string | null) => void;
}

function Select({ label, options = [], value, onChange }: SelectProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select
        id={id}
        className="input"
        value={value ?? ""}
        onChange={(event) => onChange(event.target.value || null)}
      >
        <option value="">{t`As configured`}</option>
        {value && !options.some(({ id }) => id === value) && <option value={value}>{value}</option>}
        {options.map((option) => (
          <option key={option.id} value={option.id}>
            {said(option, "label")}
          </option>
        ))}
      </select>
    </div>
  );
}

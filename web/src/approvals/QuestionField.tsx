import { t } from "@lingui/core/macro";
import { type KeyboardEvent, useId } from "react";
import type { Question } from "../api/types";
import { Badge } from "../ui/Badge";
import { isComposing } from "../ui/Keys";

export interface Reply {
  picked: string[];
  own: string;
}

export const replyTexts = ({ picked, own }: Reply) => (own.trim() ? [...picked, own] : picked);
export const isAnswered = (reply: Reply) => replyTexts(reply).length > 0;

/** What a question's field holds before the user touches it. */
export function firstReply({ options, default: given }: Question): Reply {
  const isOption = (text: string) => options.some(({ label }) => label === text);
  return { picked: given.filter(isOption), own: given.find((text) => !isOption(text)) ?? "" };
}

interface Props {
  question: Question;
  /** It is a field of a form, which has its own name. */
  isField: boolean;
  reply: Reply;
  onChange: (reply: Reply) => void;
  onEnter: () => void;
}

export function QuestionField({ question, isField, reply, onChange, onEnter }: Props) {
  const group = useId();
  const { multiple, options, optional, takes } = question;
  const hint = { text: t`Your answer…`, integer: t`A whole number…`, number: t`A number…` }[takes];
  // These two are Roost's words for a form's boolean. Other options are the agent's.
  const isBoolean = isField && options.map(({ label }) => label).join() === "Yes,No"; // untranslated
  const shown = (label: string) => (isBoolean ? (label === "Yes" ? t`Yes` : t`No`) : label);

  function pick(label: string, checked: boolean) {
    if (!multiple) return onChange({ picked: [label], own: "" });
    onChange({
      ...reply,
      picked: checked ? [...reply.picked, label] : reply.picked.filter((other) => other !== label),
    });
  }

  function keyDown(event: KeyboardEvent) {
    if (!(event.target instanceof HTMLInputElement)) return;
    if (event.key === "Enter" && !event.shiftKey && !isComposing(event)) onEnter();
  }

  return (
    <fieldset className="question" onKeyDown={keyDown}>
      <legend>
        {question.text} {question.header && <Badge>{question.header}</Badge>}{" "}
        {optional && <small className="muted">{t`Optional`}</small>}{" "}
        {optional && !multiple && reply.picked.length > 0 && (
          <button type="button" onClick={() => onChange({ picked: [], own: "" })}>
            {t`Clear`}
          </button>
        )}
      </legend>
      {options.map(({ label, description }) => (
        <label key={label} className="check">
          <input
            type={multiple ? "checkbox" : "radio"}
            name={group}
            checked={reply.picked.includes(label)}
            onChange={(event) => pick(label, event.target.checked)}
          />
          <span>
            {shown(label)} <span className="muted">{description}</span>
          </span>
        </label>
      ))}
      {question.free_text && (
        <input
          className="input"
          aria-label={isField ? question.header || question.text : t`Your own answer`}
          placeholder={options.length ? t`Something else…` : hint}
          value={reply.own}
          onChange={(event) => onChange({ picked: multiple ? reply.picked : [], own: event.target.value })}
        />
      )}
    </fieldset>
  );
}

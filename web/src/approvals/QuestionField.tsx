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

interface Props {
  question: Question;
  reply: Reply;
  onChange: (reply: Reply) => void;
  onEnter: () => void;
}

export function QuestionField({ question, reply, onChange, onEnter }: Props) {
  const group = useId();
  const { multiple, options } = question;

  function pick(label: string, checked: boolean) {
    if (!multiple) return onChange({ picked: [label], own: "" });
    onChange({
      ...reply,
      picked: checked ? [...reply.picked, label] : reply.picked.filter((other) => other !== label),
    });
  }

  function keyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && !event.shiftKey && !isComposing(event)) onEnter();
  }

  return (
    <fieldset className="question" onKeyDown={keyDown}>
      <legend>
        {question.text} {question.header && <Badge>{question.header}</Badge>}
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
            {label} <span className="muted">{description}</span>
          </span>
        </label>
      ))}
      {question.free_text && (
        <input
          className="input"
          aria-label={t`Your own answer`}
          placeholder={options.length ? t`Something else…` : t`Your answer…`}
          value={reply.own}
          onChange={(event) => onChange({ picked: multiple ? reply.picked : [], own: event.target.value })}
        />
      )}
    </fieldset>
  );
}

import { type ComponentProps, useId } from "react";

type Props = { label: string; hint?: string } & ComponentProps<"input">;

export function Field({ label, hint, ...input }: Props) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        className="input"
        autoComplete="off"
        aria-describedby={hint && `${id}-hint`}
        {...input}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Checkbox({ label, ...input }: Omit<Props, "hint">) {
  return (
    <label className="check">
      <input type="checkbox" {...input} />
      {label}
    </label>
  );
}

/** Attributes that turn off a keyboard's corrections, for a field that holds a path or a command. */
export const VERBATIM = { autoCapitalize: "off", autoCorrect: "off", spellCheck: false } as const;

import type { ReactNode } from "react";

/** One line of a settings section: what it is, what it does, and its control. */
export function SettingRow({
  title,
  text,
  children,
}: {
  title: ReactNode;
  text?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="setting">
      <div className="grow">
        <h3>{title}</h3>
        {text && <p className="muted">{text}</p>}
      </div>
      {children}
    </div>
  );
}

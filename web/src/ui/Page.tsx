import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { ReconnectButton } from "../sync/SyncStatus";

interface PageProps {
  title: string;
  summary?: ReactNode;
  actions?: ReactNode;
  /** Keep the content to a readable width. */
  column?: boolean;
  children: ReactNode;
}

export function Page({ title, summary, actions, column, children }: PageProps) {
  return (
    <div className="page">
      <header className="page-header">
        <h1>{title}</h1>
        <span className="grow truncate muted">{summary}</span>
        <ReconnectButton />
        {actions}
      </header>
      <div className="page-body layer">
        {column ? <div className="page-column stack">{children}</div> : children}
      </div>
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  text: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, text, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p>{text}</p>
      <div className="row wrap">{children}</div>
    </div>
  );
}

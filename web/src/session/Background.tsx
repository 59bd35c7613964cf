import { plural, t } from "@lingui/core/macro";
import { Layers } from "lucide-react";
import type { Session } from "../api/types";
import { Badge } from "../ui/Badge";

/** Work that goes on whatever the session's state, such as a development server. */
export function Background({ session: { background } }: { session: Session }) {
  if (!background.length) return null;
  return (
    <section className="background row" aria-label={t`In the background`}>
      <span className="row">
        <Layers /> {t`In the background`}
      </span>
      <ul className="grow">
        {background.map(({ id, text }) => (
          <li key={id} className="truncate" title={text}>
            {text}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function BackgroundBadge({ session: { background } }: { session: Session }) {
  if (!background.length) return null;
  return (
    <Badge icon={Layers} title={background.map(({ text }) => text).join("\n")}>
      {plural({ count: background.length }, { other: "# in background" })}
    </Badge>
  );
}

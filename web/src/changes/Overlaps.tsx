import { plural, t } from "@lingui/core/macro";
import "./overlaps.css";
import { ChevronRight, GitCompareArrows } from "lucide-react";
import { Link } from "wouter";
import type { Schema, Session } from "../api/types";
import { sessionUrl } from "../app/location";
import { titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Badge } from "../ui/Badge";

/** A quiet line that says which other sessions have changed the same files. It opens to name the files. */
export default function Overlaps({ session: { overlaps } }: { session: Session }) {
  const sessions = useStore((state) => state.sessions);
  const name = (id: string) => (sessions[id] ? titleOf(sessions[id]) : id);
  const worst =
    overlaps.find(({ conflict }) => conflict) ??
    overlaps.find(({ conflict }) => conflict === null) ??
    overlaps[0];
  if (!worst) return null;
  return (
    <details className="overlaps">
      <summary className="row">
        <GitCompareArrows />
        <span className="truncate">
          {overlaps.length === 1
            ? t`“${{ session: name(worst.session) }}” has changed the same files`
            : plural(
                { count: overlaps.length },
                {
                  one: "# other session has changed the same files",
                  other: "# other sessions have changed the same files",
                },
              )}
        </span>
        <Outlook overlap={worst} />
        <ChevronRight />
      </summary>
      <ul>
        {overlaps.map((overlap) => (
          <li key={overlap.session}>
            <Link href={sessionUrl(overlap.session)}>{name(overlap.session)}</Link>{" "}
            {overlaps.length > 1 && <Outlook overlap={overlap} />} <code>{overlap.paths.join(", ")}</code>
          </li>
        ))}
      </ul>
    </details>
  );
}

function Outlook({ overlap: { conflict, same_checkout } }: { overlap: Schema<"Overlap"> }) {
  if (same_checkout) return <Badge tone="attention">{t`Same checkout`}</Badge>;
  if (conflict) return <Badge tone="attention">{t`Would conflict`}</Badge>;
  return <Badge>{conflict === null ? t`May conflict` : t`No conflict`}</Badge>;
}

import { t } from "@lingui/core/macro";
import { CornerDownRight } from "lucide-react";
import type { Session } from "../api/types";
import { parentOf, titleOf } from "../state/selectors";
import { useStore } from "../state/store";

function useParentTitle(session: Session): string | undefined {
  return useStore((state) => {
    const parent = parentOf(state, session);
    return parent && titleOf(parent);
  });
}

const startedBy = (parent?: string) => (parent ? t`Started by ${parent}` : t`Started by an agent`);

/** Marks a session that stands under its parent. */
export function ChildMark({ session }: { session: Session }) {
  return (
    <CornerDownRight className="child-mark" role="img" aria-label={startedBy(useParentTitle(session))} />
  );
}

/** Says who started a session, where it does not stand under its parent. */
export function StartedBy({ session }: { session: Session }) {
  return (
    <span>
      <CornerDownRight />
      {startedBy(useParentTitle(session))}
    </span>
  );
}

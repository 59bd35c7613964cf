import type { Session } from "../api/types";
import { useMoving } from "../ui/steady";
import { ApprovalCard } from "./ApprovalCard";

export function Approvals({ session }: { session: Session }) {
  const moving = useMoving(session.approvals.map(({ id }) => id).join());
  return (
    session.approvals.length > 0 && (
      <div className="approvals" data-moving={moving}>
        {session.approvals.map((approval) => (
          <ApprovalCard key={approval.id} session={session} approval={approval} />
        ))}
      </div>
    )
  );
}

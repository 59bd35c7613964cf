import type { Session } from "../api/types";
import { ApprovalCard } from "./ApprovalCard";

export function Approvals({ session }: { session: Session }) {
  return (
    session.approvals.length > 0 && (
      <div className="approvals">
        {session.approvals.map((approval) => (
          <ApprovalCard key={approval.id} session={session} approval={approval} />
        ))}
      </div>
    )
  );
}

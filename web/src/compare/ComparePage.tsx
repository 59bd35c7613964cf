import { plural, t } from "@lingui/core/macro";
import "./compare.css";
import { SearchX } from "lucide-react";
import { useState } from "react";
import { useParams } from "wouter";
import type { Session } from "../api/types";
import { useGet } from "../api/useGet";
import { titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Checkbox } from "../ui/Field";
import { Empty, Page } from "../ui/Page";
import { Result } from "./Result";

/** The sessions that were given one task together, side by side. The address names any one of them. */
export default function ComparePage() {
  const { id = "" } = useParams();
  const { session, error } = useSession(id);
  const [showsDiffs, setShowsDiffs] = useState(true);
  const ids = session?.compared.length ? session.compared : [id];
  return (
    <Page
      title={t`Compare`}
      summary={
        session && `${plural(ids.length, { one: "# agent", other: "# agents" })} · ${titleOf(session)}`
      }
      actions={
        <Checkbox
          label={t`Diffs`}
          checked={showsDiffs}
          onChange={(event) => setShowsDiffs(event.target.checked)}
        />
      }
    >
      {session ? (
        <div className="results">
          {ids.map((each) => (
            <Column key={each} id={each} showsDiffs={showsDiffs} />
          ))}
        </div>
      ) : (
        error && <Empty icon={SearchX} title={t`This comparison cannot be shown`} text={error} />
      )}
    </Page>
  );
}

function Column({ id, showsDiffs }: { id: string; showsDiffs: boolean }) {
  const { session } = useSession(id);
  return session && <Result session={session} showsDiffs={showsDiffs} />;
}

/** A session from the store, or from the daemon if it has gone to history. */
function useSession(id: string): { session?: Session; error?: string } {
  const live = useStore((state) => state.sessions[id]);
  const { data, error } = useGet("sessions/{id}", live ? null : { path: { id } });
  return { session: live ?? (error ? undefined : data), error };
}

import { t } from "@lingui/core/macro";
import { Play } from "lucide-react";
import type { Session } from "../api/types";
import { waitingCount } from "../composer/counts";
import { flush, outbox, send } from "../composer/sending";
import { resume, resumeQueue } from "../state/actions";
import { can, canResume } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";

/** Gets agents that failed going again. */
export function CarryOn({ sessions }: { sessions: Session[] }) {
  const able = sessions.filter((each) => (each.state === "ended" ? canResume(each) : can(each, "send")));
  return (
    able.length > 0 && (
      <Button
        icon={Play}
        title={t`Sends what is queued, or else “Continue”`}
        onClick={() => Promise.all(able.map(carryOn))}
      >
        {sessions.length > 1 ? t`Resume all` : t`Resume`}
      </Button>
    )
  );
}

async function carryOn(session: Session): Promise<void> {
  const { id, state } = session;
  if (state === "ended") await resume(id);
  else if (waitingCount(useStore.getState(), session)) await resumeQueue(id);
  else if (outbox.holdsFor(id)) flush();
  else send({ session: id, text: "Continue", now: false, attachments: [] }); // untranslated: it is for the agent
}

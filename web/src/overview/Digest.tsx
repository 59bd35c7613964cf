import { plural, t } from "@lingui/core/macro";
import { useLingui } from "@lingui/react";
import "./digest.css";
import { AlarmClock, Check, CircleAlert, CircleCheck, CirclePause, Clock, Hand } from "lucide-react";
import { memo, useEffect, useReducer, useState } from "react";
import { Link } from "wouter";
import { api } from "../api/client";
import type { Event, Schema, Session } from "../api/types";
import { useGet } from "../api/useGet";
import { sessionUrl } from "../app/location";
import { said } from "../i18n/said";
import { type Status, StatusIcon } from "../session/status";
import { onEvent } from "../state/events";
import { machineName, titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { formatMoment } from "../ui/format";
import { attempt } from "../ui/toast";

type News = Schema<"SessionNews">;

interface Line {
  session: Session;
  status: Status;
  text: string;
}

const FIRST_LINES = 5;

/** What happened since the user last looked. The daemon decides that; only Dismiss takes it away. */
export default function Digest() {
  const news = useNews();
  return news.length > 0 && <Card news={news} />;
}

const Card = memo(({ news }: { news: News[] }) => {
  useLingui(); // `memo` would keep it in the earlier language
  const seen = Object.fromEntries(news.map((each) => [each.session.id, each.seen]));
  return (
    <section className="digest card" aria-label={t`Since you last looked`}>
      <header className="row">
        <h2 className="grow">{t`Since you last looked`}</h2>
        <Button
          variant="ghost"
          icon={Check}
          onClick={() => attempt(api.post("digest/seen", { body: { seen } }))}
        >
          {t`Dismiss`}
        </Button>
      </header>
      <Part title={t`Finished`} lines={news.filter((each) => each.completed).map(finished)} />
      <Part title={t`Failed`} lines={news.filter((each) => each.failed).map(failed)} />
      <Part title={t`Waiting`} lines={news.flatMap(waiting)} />
    </section>
  );
});

function useNews(): News[] {
  const open = useStore(({ sessions }) => JSON.stringify(Object.values(sessions).map(gist)));
  const [others, noteOther] = useReducer((count: number) => count + 1, 0);
  useEffect(() => onEvent((event) => isOtherNews(event) && noteOther()), []);
  return useGet("digest", {}, `${others}${open}`).data ?? [];
}

/**
 * The facts of a session on whose change the digest is fetched again, so that not every step of an agent does
 * that.
 */
const gist = (session: Session) => [
  [session.name, session.state, session.tally, session.completed_at && session.last_line],
  [session.approvals.length, session.hold, session.continuation, session.due_at],
];

const isOtherNews = (event: Event) =>
  ["digest", "caught_up", "session_removed"].includes(event.type) ||
  (event.type === "session" && event.session.archived && !!event.session.tally.at);

function finished({ session, completed, last_words }: News): Line {
  const label = plural({ count: completed }, { one: "# turn", other: "# turns" });
  return { session, status: { label, tone: "done", icon: CircleCheck }, text: last_words };
}

function failed({ session, failed, sequel }: News): Line {
  const label = {
    by_itself: t`Went on by itself`,
    resumed: t`Went on since`,
    planned: t`Will try again`,
    gave_up: t`Out of tries`,
    stopped: t`Did not go on`,
  }[sequel ?? "stopped"];
  const tone = sequel === "stopped" || sequel === "gave_up" ? "error" : "neutral";
  const cause = session.tally.failure ? said(session.tally.failure, "text") : "";
  const text = failed > 1 ? t`${{ count: failed }} failures, the last: ${cause}` : cause;
  return { session, status: { label, tone, icon: CircleAlert }, text };
}

function waiting({ session, waits }: News): Line[] {
  return waits.map((wait) => {
    const [time, text] = [formatMoment(wait.at), said(wait, "text")];
    const asked = session.approvals.find(({ at }) => at === wait.at)?.text.slice(0, 200);
    const [label, tone, icon, more] = (
      {
        approval: [t`Needs your answer`, "attention", Hand, asked ? `${text}: ${asked}` : text],
        queue: [t`Queue stalled`, "attention", CirclePause, text],
        continuation: [t`Planned try`, "neutral", AlarmClock, t`Continues by itself at ${time}.`],
        timed: [t`Timed message`, "neutral", Clock, t`Due at ${time}.`],
      } as const
    )[wait.kind];
    return { session, status: { label, tone, icon }, text: more };
  });
}

function Part({ title, lines }: { title: string; lines: Line[] }) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole || lines.length <= FIRST_LINES + 1 ? lines : lines.slice(0, FIRST_LINES);
  if (!lines.length) return null;
  return (
    <div className="digest-part">
      <h3>{title}</h3>
      <ul aria-label={title}>
        {shown.map((line, place) => (
          <Row key={`${line.session.id}:${place}`} {...line} />
        ))}
        {shown.length < lines.length && (
          <li>
            <Button variant="ghost" onClick={() => setWhole(true)}>
              {plural({ count: lines.length - shown.length }, { other: "Show # more" })}
            </Button>
          </li>
        )}
      </ul>
    </div>
  );
}

function Row({ session, status, text }: Line) {
  const machine = useStore((state) => session.machine !== state.machine && machineName(state, session));
  const title = useStore(() => titleOf(session));
  return (
    <li>
      <Link href={sessionUrl(session.id)} className="digest-line">
        <span className="digest-title truncate">
          {title}
          {machine && <span className="muted"> · {machine}</span>}
        </span>
        <span className="digest-status row toned" data-tone={status.tone}>
          <StatusIcon status={status} />
          {status.label}
        </span>
        <span className="digest-text truncate muted" title={text}>
          {text}
        </span>
      </Link>
    </li>
  );
}

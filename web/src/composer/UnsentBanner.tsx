import { plural, t } from "@lingui/core/macro";
import { CircleAlert, Clock } from "lucide-react";
import { Link, useRoute } from "wouter";
import { sessionUrl } from "../app/location";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { outbox, useOutgoing } from "./sending";

/** Says on every page that a message has not left this browser. A session's own queue says it there. */
export function UnsentBanner() {
  const [, shown] = useRoute("/s/:id");
  const { messages, isLate } = useOutgoing(({ session, stranded }) => !stranded && session !== shown?.id);
  const stranded = useOutgoing((message) => !!message.stranded).messages;
  return (
    <>
      {isLate && messages[0] && (
        <div className="banner" data-tone="attention" role="status">
          <Clock />
          <p>
            <strong>
              {plural(
                { count: messages.length },
                { one: "A message is not confirmed yet.", other: "# messages are not confirmed yet." },
              )}
            </strong>{" "}
            {t`This browser keeps what you wrote, and sends it once Roost is back in reach.`}
          </p>
          <Link href={sessionUrl(messages[0].session)} className="button">
            {t`Show`}
          </Link>
        </div>
      )}
      {stranded.map(({ id, text, isRecalled }) => (
        <div key={id} className="banner" data-tone="error" role="alert">
          <CircleAlert />
          <p>
            <strong>
              {isRecalled
                ? t`Roost cannot tell whether this message arrived.`
                : t`Not sent, because its session is gone.`}
            </strong>
            {`\n${text}`}
          </p>
          <CopyButton text={text} />
          <Button onClick={() => outbox.discard(id)}>{t`Discard`}</Button>
        </div>
      ))}
    </>
  );
}

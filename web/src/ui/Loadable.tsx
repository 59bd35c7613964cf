import { t } from "@lingui/core/macro";
import { CircleAlert, WifiOff } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { Link } from "wouter";
import { useSync } from "../sync/connection";
import { ReconnectButton } from "../sync/SyncStatus";
import { Boundary } from "./Boundary";
import { Button } from "./Button";
import { Empty } from "./Page";

/** The place of a page or view whose code may load on demand. */
export function Loadable({ children }: { children: ReactNode }) {
  const failed = (
    <Empty
      icon={CircleAlert}
      title={t`This view could not be shown`}
      text={t`Roost may have been updated, or be out of reach. Your agents are not affected.`}
    >
      <Button onClick={() => location.reload()}>{t`Reload`}</Button>
    </Empty>
  );
  return (
    <Boundary fallback={failed}>
      <Suspense fallback={<Waiting />}>{children}</Suspense>
    </Boundary>
  );
}

/** What shows while a page loads. It has the ways out, since the page's own header may be missing too. */
function Waiting() {
  if (useSync((sync) => sync.connected)) return <div className="grow" />;
  return (
    <Empty
      icon={WifiOff}
      title={t`Waiting for the connection`}
      text={t`This view appears once Roost is back in reach. What you wrote is kept.`}
    >
      <ReconnectButton />
      <Link href="/" className="button">
        {t`Back to all sessions`}
      </Link>
    </Empty>
  );
}

import { t } from "@lingui/core/macro";
import { CircleAlert } from "lucide-react";
import { type ReactNode, Suspense } from "react";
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
      <Suspense fallback={<div className="grow" />}>{children}</Suspense>
    </Boundary>
  );
}

import { t } from "@lingui/core/macro";
import { RefreshCw, Unplug } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/client";
import type { Machine, Schema } from "../api/types";
import { sessionUrl } from "../app/location";
import { StatusIcon, statusOf } from "../session/status";
import { shortPath, titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { confirm } from "../ui/Dialog";
import { formatBytes } from "../ui/format";
import { attempt } from "../ui/toast";
import { useListing } from "./useListing";

type Runtime = Schema<"HostedRuntime">;

/** The Hosted Runtimes tool. */
export function Runtimes({ machine }: { machine: Machine }) {
  const { data: runtimes, error, refresh } = useListing(machine.id, "runtimes");
  const prune = () => api.post("runtimes/prune", { machine: machine.id }).finally(refresh);
  const memory = runtimes?.reduce((sum, runtime) => sum + runtime.memory, 0);
  return (
    <section className="machine-tool" aria-label={t`Hosted Runtimes on ${{ machine: machine.name }}`}>
      <header className="row">
        <h3>{t`Hosted Runtimes`}</h3>
        <span className="grow truncate muted">
          {!!memory && `${runtimes?.length} · ${formatBytes(memory)}`}
        </span>
        {runtimes?.some(({ state }) => state === "dead") && (
          <Button title={t`Remove what dead runtimes left`} onClick={() => attempt(prune())}>
            {t`Prune`}
          </Button>
        )}
        <IconButton icon={RefreshCw} label={t`Refresh`} onClick={refresh} />
      </header>
      {error && (
        <p className="error-text" role="alert">
          {error}
        </p>
      )}
      {runtimes?.length === 0 && <p className="muted">{t`None. Each agent that you start here gets one.`}</p>}
      <ul>
        {runtimes?.map((runtime) => (
          <Row key={runtime.session} runtime={runtime} machine={machine} refresh={refresh} />
        ))}
      </ul>
    </section>
  );
}

interface RowProps {
  runtime: Runtime;
  machine: Machine;
  refresh: () => void;
}

function Row({ runtime, machine, refresh }: RowProps) {
  const session = useStore((state) => state.sessions[runtime.session]);
  const folder = useStore((state) => shortPath(state, runtime.cwd, machine.id));
  const title = session ? titleOf(session) : runtime.name || runtime.session;
  const status = session && runtime.state === "attached" && statusOf(session);
  const act = (action: "stop" | "recover") =>
    api
      .post(`runtimes/{id}/${action}`, { machine: machine.id, path: { id: runtime.session } })
      .finally(refresh);
  const stop = () =>
    confirm(t`Stop “${title}”?`, t`This ends the agent and everything it started.`, t`Stop`, () =>
      act("stop"),
    );
  return (
    <li className="machine-row" aria-label={title}>
      <div className="grow">
        <div className="row">
          <strong className="truncate">
            {runtime.listed ? <Link href={sessionUrl(runtime.session)}>{title}</Link> : title}
          </strong>
          {status && (
            <span className="row toned machine-status" data-tone={status.tone}>
              <StatusIcon status={status} />
              {status.label}
            </span>
          )}
          {runtime.state === "detached" && (
            <Badge tone="attention" icon={Unplug} title={t`It runs, but Roost does not follow it`}>
              {t`Detached`}
            </Badge>
          )}
          {runtime.state === "dead" && <Badge title={t`Only its folder is left`}>{t`Dead`}</Badge>}
        </div>
        <p className="truncate muted" title={runtime.cwd}>
          {[runtime.provider, folder].filter(Boolean).join(" · ") || t`Nothing is known of its session`}
        </p>
      </div>
      {runtime.holder_pid && (
        <>
          <dl className="machine-figures">
            <Figure name={t`Holder`}>{runtime.holder_pid}</Figure>
            <Figure name={t`Agent`}>{runtime.pid ?? "–"}</Figure>
            <Figure name={t`Memory`}>{formatBytes(runtime.memory)}</Figure>
            <Figure name={t({ message: "Up", context: "running time" })}>
              {runtime.started_at && <Age since={runtime.started_at} />}
            </Figure>
          </dl>
          <div className="row machine-actions">
            {runtime.state === "detached" && (
              <Button variant="primary" onClick={() => attempt(act("recover"))}>
                {t`Recover`}
              </Button>
            )}
            <Button onClick={stop}>{t`Stop…`}</Button>
          </div>
        </>
      )}
    </li>
  );
}

export function Figure({ name, children }: { name: string; children: React.ReactNode }) {
  return (
    <div>
      <dt className="muted">{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

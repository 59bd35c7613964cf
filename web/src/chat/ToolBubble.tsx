import { plural, t } from "@lingui/core/macro";
import { Ban, Check, ChevronRight, CircleHelp, CircleStop, Hand, LoaderCircle, X } from "lucide-react";
import { type ComponentType, useContext } from "react";
import type { Item, Tool } from "../api/types";
import { type Status, StatusIcon } from "../session/status";
import { useStore } from "../state/store";
import { Code } from "../ui/Code";
import { Diff, DiffStat } from "../ui/Diff";
import { ChatContext, useOpen, useWholeItem } from "./context";
import { contains, type Row } from "./rows";

const statuses = (): Record<Tool["status"] | "waiting", Status> => ({
  waiting: { label: t`Waiting`, tone: "attention", icon: Hand },
  running: { label: t`Running`, tone: "working", icon: LoaderCircle },
  completed: { label: t`Completed`, tone: "done", icon: Check },
  failed: { label: t`Failed`, tone: "error", icon: X },
  denied: { label: t`Denied`, tone: "neutral", icon: Ban },
  interrupted: { label: t`Interrupted`, tone: "neutral", icon: CircleStop },
  unknown: { label: t`Unknown`, tone: "neutral", icon: CircleHelp },
});

interface Props {
  row: Row;
  tool: Tool;
  /** Draws the rows inside this one. */
  Inner: ComponentType<{ row: Row }>;
}

export function ToolBubble({ row, tool, Inner }: Props) {
  const { item, output, work } = row;
  const { session, target } = useContext(ChatContext);
  const waiting = useStore((state) =>
    state.sessions[session]?.approvals.some(({ call }) => call === item.id),
  );
  // A transcript may stop in the middle of a call.
  const cutOff = useStore(
    (state) => tool.status === "running" && (item.undone || !(session in state.sessions)),
  );
  const stage = waiting ? "waiting" : cutOff ? "interrupted" : tool.status;
  const status = statuses()[stage];
  const [open, toggle] = useOpen(item.id, target === item.id);
  const [workOpen, toggleWork] = useOpen(
    `${item.id}/work`,
    work.some((inner) => contains(inner, target)),
  );
  const latest = work.at(-1)?.item;
  return (
    <>
      <div className="tool">
        <button type="button" className="tool-head" aria-expanded={open} onClick={toggle}>
          <StatusIcon status={status} />
          <strong className="truncate">{tool.name}</strong>
          <code className="grow truncate">{tool.summary}</code>
          {tool.diff && !item.truncated && <DiffStat text={tool.diff} />}
          <span className={stage === "completed" ? "visually-hidden" : "toned"} data-tone={status.tone}>
            {status.label}
          </span>
          <ChevronRight className="chevron" />
        </button>
        {open && <Details item={item} />}
      </div>
      {output.map((inner) => (
        <Inner key={inner.item.id} row={inner} />
      ))}
      {latest && (
        <div className="work">
          <button type="button" className="aside" aria-expanded={workOpen} onClick={toggleWork}>
            <ChevronRight className="chevron" />
            <span>
              {plural({ count: work.length }, { one: "Subagent, # step", other: "Subagent, # steps" })}
            </span>
            {!workOpen && (
              <span className="truncate">
                {latest.tool ? `${latest.tool.name} ${latest.tool.summary}` : latest.text.slice(0, 300)}
              </span>
            )}
          </button>
          {workOpen && work.map((inner) => <Inner key={inner.item.id} row={inner} />)}
        </div>
      )}
    </>
  );
}

function Details({ item }: { item: Item }) {
  const { whole, error } = useWholeItem(item, true);
  const { diff, input } = whole.tool as Tool;
  const fields = (
    <dl>
      {Object.entries(input).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <pre>{typeof value === "string" ? value : JSON.stringify(value, null, 2)}</pre>
          </dd>
        </div>
      ))}
    </dl>
  );
  return (
    <div className="tool-details stack">
      {diff && <Diff text={diff} />}
      {diff ? (
        <details>
          <summary>{t`Input`}</summary>
          {fields}
        </details>
      ) : (
        fields
      )}
      {whole.text && (
        <div>
          <h2>{t`Result`}</h2>
          <Code text={whole.text} />
        </div>
      )}
      {error && <p className="error-text">{error}</p>}
    </div>
  );
}

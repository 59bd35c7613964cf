import { plural, t } from "@lingui/core/macro";
import "./usage.css";
import { ChartColumn, CircleAlert, Clock, WifiOff } from "lucide-react";
import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";
import type { Schema } from "../api/types";
import { useGet } from "../api/useGet";
import { shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { formatCount, formatTime } from "../ui/format";
import { Empty, Page } from "../ui/Page";
import { Chart } from "./Chart";
import { daysOf, figuresOf, lastDays, partsOf, type Row, type Split, startOf } from "./figures";
import { Limits } from "./Limits";
import { Table } from "./Table";
import { formatCost, formatDay } from "./words";

const PERIODS = ["7", "30", "90"] as const;
const RENEW_MS = 15_000;

export default function UsagePage() {
  const [period, setPeriod] = useChoice("days", PERIODS, "30");
  const days = lastDays(Number(period));
  const query = { since: startOf(days[0] ?? ""), zone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const { data, error } = useGet("usage", { query }, useRenewals());
  const periods = PERIODS.map(
    (value) => [value, plural({ count: Number(value) }, { one: "# day", other: "# days" })] as const,
  );
  return (
    <Page
      title={t`Usage`}
      actions={<Segments label={t`Period`} options={periods} value={period} onChange={setPeriod} />}
    >
      {error && (
        <div className="banner" data-tone="error" role="alert">
          <CircleAlert />
          <p>{error}</p>
        </div>
      )}
      {data && <Gaps report={data} />}
      <div className="page-column stack usage">
        <Limits />
        {!data && !error && <p className="muted" role="status">{t`Adding up…`}</p>}
        {data?.rows.length === 0 && (
          <Empty
            icon={ChartColumn}
            title={t`No tokens were used in this period`}
            text={t`Start a session, or choose a longer period.`}
          />
        )}
        {data && data.rows.length > 0 && <Report rows={data.rows} period={days} />}
      </div>
    </Page>
  );
}

/** Why the figures may be too low. */
function Gaps({ report }: { report: Schema<"UsageReport"> }) {
  return (
    <>
      {report.lagging.map(({ machine, name, as_of }) => (
        <div key={machine} className="banner" data-tone="attention" role="status">
          <WifiOff />
          <p>
            {as_of
              ? t`${name} has not answered. Its figures are those of ${{ time: formatTime(as_of) }}.`
              : t`${name} has not answered, so its figures are missing.`}
          </p>
        </div>
      ))}
      {report.is_reading && (
        <div className="banner" data-tone="working" role="status">
          <Clock />
          <p>{t`Past conversations are still being read, so these figures may grow.`}</p>
        </div>
      )}
    </>
  );
}

function Report({ rows, period }: { rows: Row[]; period: string[] }) {
  const total = figuresOf(rows);
  const [split, setSplit] = useChoice("by", ["provider", "model", "folder"], "provider");
  const [measure, setMeasure] = useChoice("in", ["cost", "tokens"], total.cost ? "cost" : "tokens");
  const providers = useStore((state) => state.providers);
  const parts = partsOf(rows, split, measure);
  const days = daysOf(rows, period, parts, split, measure);
  const splits: Record<Split, string> = { provider: t`Agent`, model: t`Model`, folder: t`Project` };

  function nameOf(name: string): string {
    if (!name) return t`Unknown`;
    if (split === "folder") return shortPath(useStore.getState(), name);
    return (split === "provider" && providers.find((provider) => provider.name === name)?.title) || name;
  }

  return (
    <>
      <dl className="usage-totals">
        {[
          [t`Estimated cost`, formatCost(total)],
          [t`Input tokens`, formatCount(total.input)],
          [t`Output tokens`, formatCount(total.output)],
          [t`Cached tokens`, formatCount(total.cached)],
        ].map(([name, amount]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{amount}</dd>
          </div>
        ))}
      </dl>
      <section className="card stack" aria-label={t`Chart`}>
        <div className="row wrap usage-choices">
          <Segments
            label={t`Split by`}
            options={Object.entries(splits) as [Split, string][]}
            value={split}
            onChange={setSplit}
          />
          <Segments
            label={t`Measure`}
            options={[
              ["cost", t`Cost`],
              ["tokens", t`Tokens`],
            ]}
            value={measure}
            onChange={setMeasure}
          />
        </div>
        <Chart days={days} measure={measure} />
        <Table
          label={t`Totals of the period`}
          heading={splits[split]}
          lines={parts.map((part) => ({
            key: part.name,
            name: (
              <span className="row">
                <i data-colour={part.colour} />
                {nameOf(part.name)}
              </span>
            ),
            figures: part,
          }))}
        />
      </section>
      <details className="card">
        <summary>{t`Each day`}</summary>
        <Table
          label={t`Each day`}
          heading={t`Day`}
          lines={days
            .filter(({ tokens }) => tokens > 0)
            .reverse()
            .map((each) => ({ key: each.day, name: formatDay(each.day, "short"), figures: each }))}
        />
      </details>
      <p className="muted usage-note">
        {t`Costs are estimates at the API's list prices. A plan charges otherwise.`}{" "}
        {total.isPartial && t`A plus means that models of unknown price come on top.`}
      </p>
    </>
  );
}

interface SegmentsProps<Value> {
  label: string;
  options: (readonly [Value, string])[];
  value: Value;
  onChange: (value: Value) => void;
}

function Segments<Value extends string>({ label, options, value, onChange }: SegmentsProps<Value>) {
  return (
    <fieldset className="segmented" aria-label={label}>
      {options.map(([each, name]) => (
        <Button key={each} variant="ghost" aria-pressed={each === value} onClick={() => onChange(each)}>
          {name}
        </Button>
      ))}
    </fieldset>
  );
}

/** A choice that lives in the address, so that a reload or a link keeps it. */
function useChoice<Value extends string>(name: string, values: readonly Value[], usual: NoInfer<Value>) {
  const [params, setParams] = useSearchParams();
  function choose(value: Value) {
    const next = new URLSearchParams(location.search);
    next.set(name, value);
    setParams(next, { replace: true });
  }
  return [values.find((value) => value === params.get(name)) ?? usual, choose] as const;
}

/** A number that rises now and then, while the page is in view. */
function useRenewals(): number {
  const [count, setCount] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setCount((before) => before + 1), RENEW_MS);
    return () => clearInterval(timer);
  }, []);
  return count;
}

import { t } from "@lingui/core/macro";
import "./history.css";
import { FileUp } from "lucide-react";
import { useSearchParams } from "wouter";
import { api } from "../api/client";
import { go, sessionUrl } from "../app/location";
import { said } from "../i18n/said";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Field, VERBATIM } from "../ui/Field";
import { Page } from "../ui/Page";
import { Conversations } from "./Conversations";
import { Filters, filterOf } from "./Filters";
import { Results } from "./Results";

export default function HistoryPage() {
  const [params] = useSearchParams();
  const text = params.get("q")?.trim();
  return (
    <Page
      title={t`History`}
      actions={
        <Button icon={FileUp} onClick={openImport}>
          {t`Import`}
        </Button>
      }
    >
      <div className="history">
        <Filters />
        <Jobs />
        {text ? <Results text={text} only={filterOf(params)} /> : <Conversations only={filterOf(params)} />}
      </div>
    </Page>
  );
}

function Jobs({ prefix = "" }: { prefix?: string }) {
  const progress = useStore((state) => state.progress);
  return Object.values(progress)
    .filter(({ job }) => job.startsWith(prefix))
    .map((job) => (
      <label key={job.job} className="history-job row">
        <span className="truncate">{said(job, "label")}</span>
        <progress value={job.done} max={job.total} />
      </label>
    ));
}

function openImport(): void {
  openDialog(
    <FormDialog
      title={t`Import a transcript`}
      action={t`Import`}
      onSubmit={async (form) => {
        const session = await api.post("history/import", { body: { path: String(form.get("path")).trim() } });
        go(sessionUrl(session.id));
      }}
    >
      <Field
        label={t`File`}
        name="path"
        required
        hint={t`Its full path on the machine that serves this page. Those in an agent's own folder are found anyway.`}
        {...VERBATIM}
      />
      <Jobs prefix="import:" />
    </FormDialog>,
  );
}

import { t } from "@lingui/core/macro";
import "../launch/launch.css";
import { useState } from "react";
import { api } from "../api/client";
import { useGet } from "../api/useGet";
import { FolderPicker } from "../launch/FolderPicker";
import { FormDialog } from "../ui/Dialog";

export const exposure = () =>
  t`While the port is open, any program or user on that machine can control the IDE.`;

export function LaunchIde({ onDone }: { onDone: () => void }) {
  const apps = useGet("ides/apps", {}).data ?? [];
  const home = useGet("folders", {}).data;
  const [chosen, choose] = useState<string>();
  const [typed, setFolder] = useState<string>();
  const name = chosen ?? (apps.find(({ installed }) => installed) ?? apps[0])?.name ?? "";
  const folder = typed ?? home?.recent[0] ?? home?.path ?? "";
  return (
    <FormDialog
      title={t`Launch an IDE`}
      action={t`Launch`}
      className="launcher"
      onSubmit={() => api.post("ides/launch", { body: { name, folder: folder.trim() || null } }).then(onDone)}
    >
      <fieldset className="field">
        <legend>{t`IDE`}</legend>
        <div className="agents">
          {apps.map((app) => (
            <label key={app.name} data-installed={app.installed}>
              <input type="radio" name="ide" checked={app.name === name} onChange={() => choose(app.name)} />
              {app.title}
              {!app.installed && <span className="visually-hidden"> {t`(not installed)`}</span>}
            </label>
          ))}
        </div>
        <small>
          {t`It starts with a debug port.`} {exposure()}
        </small>
      </fieldset>
      <FolderPicker path={folder} recent={home?.recent ?? []} onChange={setFolder} />
    </FormDialog>
  );
}

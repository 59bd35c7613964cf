import { t } from "@lingui/core/macro";
import { CornerLeftUp, Folder, FolderOpen } from "lucide-react";
import { useId, useState } from "react";
import { useGet } from "../api/useGet";
import { shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { VERBATIM } from "../ui/Field";
import { baseName } from "../ui/format";

interface Props {
  /** The machine whose folders are shown. This one, if not given. */
  machine?: string;
  path: string;
  recent: string[];
  onChange: (path: string) => void;
}

export function FolderPicker({ machine, path, recent, onChange }: Props) {
  const id = useId();
  const [browsing, setBrowsing] = useState(false);
  return (
    <div className="field">
      <label htmlFor={id}>{t`Folder`}</label>
      <div className="row">
        <input
          id={id}
          className="input"
          required
          autoComplete="off"
          value={path}
          onChange={(event) => onChange(event.target.value)}
          {...VERBATIM}
        />
        <Button
          icon={FolderOpen}
          className="browse"
          aria-expanded={browsing}
          onClick={() => setBrowsing(!browsing)}
        >
          {t`Browse`}
        </Button>
      </div>
      {browsing && <Browser key={machine} machine={machine} path={path} onChange={onChange} />}
      {recent.length > 0 && (
        <fieldset className="recent row wrap" aria-label={t`Recent folders`}>
          {recent.slice(0, 6).map((folder) => (
            <Button
              key={folder}
              variant="ghost"
              icon={Folder}
              title={folder}
              aria-pressed={folder === path}
              onClick={() => onChange(folder)}
            >
              {baseName(shortPath(useStore.getState(), folder, machine))}
            </Button>
          ))}
        </fieldset>
      )}
    </div>
  );
}

function Browser({ machine, path, onChange }: Omit<Props, "recent">) {
  const { data, error } = useGet("folders", { machine, query: { path: path || undefined } });
  const inside = (name: string) => (name.startsWith("/") ? name : `${data?.path.replace(/\/$/, "")}/${name}`);
  // While a name is half typed, the last folder that could be listed stays, narrowed to what matches.
  const folders =
    data?.folders.map(inside).filter((folder) => !error || baseName(folder).startsWith(baseName(path))) ?? [];
  return (
    <fieldset className="folders" aria-label={t`Folders`}>
      {data?.parent && (
        <button type="button" className="menu-item" onClick={() => onChange(data.parent as string)}>
          <CornerLeftUp /> {t`Parent folder`}
        </button>
      )}
      {folders.map((folder) => (
        <button key={folder} type="button" className="menu-item" onClick={() => onChange(folder)}>
          <Folder /> {baseName(folder)}
        </button>
      ))}
      {error && !folders.length && <p className="muted">{error}</p>}
    </fieldset>
  );
}

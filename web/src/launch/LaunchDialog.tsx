import { plural, t } from "@lingui/core/macro";
import "./launch.css";
import { Bookmark } from "lucide-react";
import { useEffect, useState } from "react";
import { join, split } from "shlex";
import { api } from "../api/client";
import type { Folders, Preset, ProviderInfo } from "../api/types";
import { useGet } from "../api/useGet";
import { currentSessionId, go, sessionUrl } from "../app/location";
import { said } from "../i18n/said";
import { MachinePicker } from "../machines/MachinePicker";
import { capabilitiesText, supportText } from "../session/support";
import { editWorkspace } from "../state/actions";
import { orderedSessions } from "../state/selectors";
import { useStore } from "../state/store";
import { loadProviders } from "../sync/connection";
import { useTyped } from "../typed/useTyped";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Checkbox, Field, VERBATIM } from "../ui/Field";
import { useTouch } from "../ui/useMedia";
import { FolderPicker } from "./FolderPicker";

export function openLauncher(start: Partial<Preset> = {}): void {
  openDialog(<LaunchDialog start={start} />);
}

export async function launch(
  { provider, cwd, args, worktree, setup, machine }: Preset,
  name?: string,
  prompt?: string,
): Promise<void> {
  const session = await api.post("sessions", {
    machine,
    body: { provider, cwd, args, worktree, setup, name, prompt },
  });
  go(sessionUrl(session.id));
}

/** The form starts like the session being looked at, or else the newest. */
function firstValues(start: Partial<Preset>) {
  const state = useStore.getState();
  const like = state.sessions[currentSessionId() ?? ""] ?? orderedSessions(state).at(-1);
  const likeMachine = like && state.machines[like.machine]?.state === "online" ? like.machine : state.machine;
  const machine = start.machine === undefined ? likeMachine : (start.machine ?? state.machine);
  const cwd = like?.machine === machine && !like.worktree ? like.cwd : undefined;
  return {
    provider: like?.provider,
    cwd,
    worktree: false,
    setup: "",
    ...start,
    machine,
    args: join(start.args ?? []),
  };
}

/** The choices in a form that was dismissed. Arguments may hold a key, so these are not stored as its words are. */
let leftOpen: ReturnType<typeof firstValues> | undefined;

const NO_WORDS = { prompt: "", name: "", preset: "" };

function LaunchDialog({ start }: { start: Partial<Preset> }) {
  const presets = useStore((state) => state.workspace.presets);
  const [form, setShownForm] = useState(() => (!Object.keys(start).length && leftOpen) || firstValues(start));
  function setForm(values: typeof form) {
    leftOpen = values;
    setShownForm(values);
  }
  const [words, setWords] = useTyped("launch", NO_WORDS);
  const field = (name: keyof typeof words) => ({
    name,
    value: words[name],
    onChange: ({ target }: { target: { value: string } }) => setWords({ ...words, [name]: target.value }),
  });
  function forget() {
    leftOpen = undefined;
    setWords(NO_WORDS);
  }
  const change = (edit: Partial<typeof form>) => setForm({ ...form, ...edit });
  useEffect(loadProviders, []); // an agent may have been installed meanwhile
  const isFar = useStore((state) => state.machine) !== form.machine;
  const local = useStore((state) => state.providers);
  const far = useGet("providers", isFar ? { machine: form.machine } : null).data;
  const providers = ((isFar && far) || local).filter(({ launchable }) => launchable);

  const installed = providers.filter((each) => each.installed);
  const missing = providers.filter((each) => !each.installed);
  const provider = providers.find(({ name }) => name === form.provider) ?? installed[0];
  const touch = useTouch();
  const [wantsMissing, setWantsMissing] = useState(false);
  const showsMissing = wantsMissing || !provider?.installed;
  const home = useFolders(form.machine);
  const cwd = form.cwd ?? home?.recent[0] ?? home?.path ?? "";

  async function submit() {
    const text = (name: keyof typeof words) => words[name].trim() || undefined;
    const preset: Preset = {
      name: text("preset") ?? "",
      provider: provider?.name ?? "",
      cwd: cwd.trim(),
      args: parseArguments(form.args),
      worktree: form.worktree,
      setup: form.worktree ? form.setup : "",
      machine: isFar ? form.machine : null,
    };
    await launch(preset, text("name"), provider?.capabilities.includes("send") ? text("prompt") : undefined);
    // The session has started, so a failure here must not leave the form open to start a second.
    if (preset.name)
      editWorkspace({ presets: [...presets.filter(({ name }) => name !== preset.name), preset] });
  }

  const [hadNames] = useState(!!(words.name || words.preset));
  const hasMore = hadNames || (form.args !== "" && !provider?.takes_command);
  const argumentsField = (
    <Field
      label={provider?.takes_command ? t`Command` : t`Arguments`}
      value={form.args}
      onChange={(event) => change({ args: event.target.value })}
      {...VERBATIM}
    />
  );

  return (
    <FormDialog
      title={t`New session`}
      action={t`Start`}
      className="launcher"
      onSubmit={submit}
      forget={forget}
    >
      {presets.length > 0 && (
        <fieldset className="row wrap" aria-label={t`Presets`}>
          {presets.map((preset) => (
            <Button key={preset.name} icon={Bookmark} onClick={() => setForm(firstValues(preset))}>
              {preset.name}
            </Button>
          ))}
        </fieldset>
      )}
      <MachinePicker value={form.machine} onChange={(machine) => change({ machine, cwd: undefined })} />
      <fieldset className="field">
        <legend>{t`Agent`}</legend>
        <div className="agents">
          {[...installed, ...(showsMissing ? missing : [])].map(({ name, title, installed, sentences }) => (
            <label key={name} data-installed={installed}>
              <input
                type="radio"
                name="provider"
                checked={name === provider?.name}
                onChange={() => change({ provider: name })}
              />
              {said({ title, sentences }, "title")}
              {!installed && <span className="visually-hidden"> {t`(not installed)`}</span>}
            </label>
          ))}
          {!showsMissing && missing.length > 0 && (
            <Button variant="ghost" onClick={() => setWantsMissing(true)}>
              {plural({ count: missing.length }, { other: "# not installed" })}
            </Button>
          )}
        </div>
        {provider && <small>{about(provider)}</small>}
        {provider && <small>{capabilitiesText(provider)}</small>}
      </fieldset>
      <FolderPicker
        machine={form.machine}
        path={cwd}
        recent={home?.recent ?? []}
        onChange={(path) => change({ cwd: path })}
      />
      {provider?.takes_command && argumentsField}
      {provider?.capabilities.includes("send") && (
        <label className="field">
          <span>
            {t`First message`} <span className="muted">{t`(optional)`}</span>
          </span>
          <textarea className="input" {...field("prompt")} rows={3} data-autofocus={!!form.cwd && !touch} />
        </label>
      )}
      <Checkbox
        label={t`Work in a new git worktree`}
        checked={form.worktree}
        onChange={(event) => change({ worktree: event.target.checked })}
      />
      {form.worktree && (
        <Field
          label={t`Set-up command`}
          hint={t`Runs in the new worktree before the agent starts.`}
          placeholder="npm install" // untranslated
          value={form.setup}
          onChange={(event) => change({ setup: event.target.value })}
          {...VERBATIM}
        />
      )}
      <details open={hasMore || undefined}>
        <summary>{t`More options`}</summary>
        <div className="stack">
          {!provider?.takes_command && argumentsField}
          <Field label={t`Name`} {...field("name")} placeholder={t`The agent's own title`} />
          <Field label={t`Save as preset`} {...field("preset")} placeholder={t`Name of the preset`} />
        </div>
      </details>
    </FormDialog>
  );
}

/** Never those of the machine that was chosen before. */
function useFolders(machine: string): Folders | undefined {
  const [found, setFound] = useState<Record<string, Folders>>({});
  useEffect(() => {
    api.get("folders", { machine }).then(
      (folders) => setFound((all) => ({ ...all, [machine]: folders })),
      () => {}, // starting says what is wrong
    );
  }, [machine]);
  return found[machine];
}

function about(provider: ProviderInfo): string {
  const absence = t`${{ agent: said(provider, "title") }} is not installed.`;
  const missing = `${absence} ${said(provider, "install_hint")}`.trim();
  const what = provider.installed ? said(provider, "description") : missing;
  return [what.replace(/\.$/, ""), supportText(provider)].filter(Boolean).join(" · ");
}

function parseArguments(text: string): string[] {
  try {
    return split(text);
  } catch {
    throw new Error(t`The arguments end inside a quote or after a backslash. Close or remove it.`);
  }
}

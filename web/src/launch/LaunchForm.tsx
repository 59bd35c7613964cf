import { t } from "@lingui/core/macro";
import "./launch.css";
import { Bookmark, Plus } from "lucide-react";
import { useEffect, useState } from "react";
import { join, split } from "shlex";
import { api } from "../api/client";
import type { Folders, Preset } from "../api/types";
import { useGet } from "../api/useGet";
import { currentSessionId, go } from "../app/location";
import { compareUrl } from "../compare/CompareLink";
import { said } from "../i18n/said";
import { SetupOutput, WorktreeFields } from "../landing/WorktreeFields";
import { MachinePicker } from "../machines/MachinePicker";
import { editWorkspace } from "../state/actions";
import { orderedSessions } from "../state/selectors";
import { useStore } from "../state/store";
import { loadProviders } from "../sync/connection";
import { useTyped } from "../typed/useTyped";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Checkbox, Field, VERBATIM } from "../ui/Field";
import { toast } from "../ui/toast";
import { useTouch } from "../ui/useMedia";
import { AgentPicker, inOrder } from "./AgentPicker";
import { type Choice, choiceOf, ModelAndMode, Rival } from "./Choices";
import { FolderPicker } from "./FolderPicker";
import { launch } from "./launch";

const MOST_RIVALS = 5;

/** The form's first values: those of the session being looked at, or else of the newest. */
function firstValues(start: Partial<Preset>) {
  const state = useStore.getState();
  const like = state.sessions[currentSessionId() ?? ""] ?? orderedSessions(state).at(-1);
  const likeMachine = like && state.machines[like.machine]?.state === "online" ? like.machine : state.machine;
  const machine = start.machine === undefined ? likeMachine : (start.machine ?? state.machine);
  return {
    provider: like?.provider,
    cwd: undefined as string | undefined,
    /** The daemon says which project this folder belongs to. */
    near: like?.machine === machine ? like.cwd : undefined,
    worktree: false,
    base: "",
    model: null as string | null,
    mode: null as string | null,
    rivals: [] as Choice[],
    ...start,
    machine,
    setup: start.setup || null,
    args: join(start.args ?? []),
  };
}

/** The choices in a form that was dismissed. Arguments may hold a key, so these are not stored as its words are. */
let leftOpen: ReturnType<typeof firstValues> | undefined;

const NO_WORDS = { prompt: "", name: "", preset: "" };

export default function LaunchForm({ start }: { start: Partial<Preset> }) {
  const presets = useStore((state) => state.workspace.presets);
  const [form, setShownForm] = useState(() => (!Object.keys(start).length && leftOpen) || firstValues(start));
  function setForm(values: typeof form) {
    leftOpen = values;
    setShownForm(values);
  }
  const [words, setWords, forgetWords] = useTyped("launch", NO_WORDS);
  const field = (name: keyof typeof words) => ({
    name,
    value: words[name],
    onChange: ({ target }: { target: { value: string } }) => setWords({ ...words, [name]: target.value }),
  });
  function forget() {
    leftOpen = undefined;
    forgetWords();
  }
  const change = (edit: Partial<typeof form>) => setForm({ ...form, ...edit });
  useEffect(loadProviders, []); // an agent may have been installed meanwhile
  const isFar = useStore((state) => state.machine) !== form.machine;
  const local = useStore((state) => state.providers);
  const far = useGet("providers", isFar ? { machine: form.machine } : null).data;
  const providers = inOrder((isFar && far) || local);
  const provider = providers.find(({ name }) => name === form.provider) ?? providers[0];
  const canSend = !!provider?.capabilities.includes("send");
  const agents = providers.filter(
    (each) => each.installed && !each.takes_command && each.capabilities.includes("send"),
  );
  const canCompare = !!provider && agents.includes(provider);
  const rivals = canCompare ? form.rivals : [];
  const compares = rivals.length > 0;
  const choice: Choice = { provider: provider?.name ?? "", model: form.model, mode: form.mode };
  const touch = useTouch();
  const home = useFolders(form.machine, form.near);
  const cwd = form.cwd ?? home?.project ?? home?.recent[0] ?? home?.path ?? "";
  const [outputs, setOutputs] = useState<{ progress: string; label?: string }[]>([]);
  const text = (name: keyof typeof words) => words[name].trim() || undefined;
  const titleOf = (name: string) => {
    const found = providers.find((each) => each.name === name);
    return found ? said(found, "title") : name;
  };
  const shared = () => ({ name: text("name"), base: form.base || null, setup: form.setup });

  async function startOne() {
    const preset: Preset = {
      ...choice,
      name: text("preset") ?? "",
      cwd: cwd.trim(),
      args: parseArguments(form.args),
      worktree: form.worktree,
      setup: (form.worktree && form.setup) || "",
      machine: isFar ? form.machine : null,
    };
    const progress = newId();
    setOutputs(form.worktree ? [{ progress }] : []);
    await launch(preset, {
      ...(form.worktree ? { ...shared(), progress } : { name: text("name") }),
      prompt: canSend ? text("prompt") : undefined,
    });
    // The session has started, so a failure here must not leave the form open to start a second.
    if (preset.name)
      editWorkspace({ presets: [...presets.filter(({ name }) => name !== preset.name), preset] });
  }

  async function startSeveral() {
    const entrants = [choice, ...rivals].map((each) => ({ ...each, progress: newId() }));
    setOutputs(entrants.map(({ provider, progress }) => ({ progress, label: titleOf(provider) })));
    const { sessions, not_started } = await api.post("comparisons", {
      machine: isFar ? form.machine : null,
      body: { ...shared(), agents: entrants, cwd: cwd.trim(), prompt: words.prompt.trim() },
    });
    for (const failure of not_started)
      toast(
        t`${{ agent: titleOf(failure.provider) }} did not start. ${{ reason: said(failure, "error") }}`,
        "error",
      );
    go(compareUrl(sessions[0]?.id ?? ""));
  }

  function addRival() {
    const unused = agents.find(({ name }) => [choice, ...rivals].every(({ provider }) => provider !== name));
    change({ rivals: [...rivals, choiceOf(unused?.command ? unused.name : choice.provider)] });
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
      onSubmit={compares ? startSeveral : startOne}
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
      <MachinePicker
        value={form.machine}
        onChange={(machine) =>
          change({ machine, cwd: undefined, near: undefined, model: null, mode: null, rivals: [] })
        }
      />
      <AgentPicker providers={providers} chosen={provider} onChange={(name) => change(choiceOf(name))} />
      {provider?.installed && !provider.takes_command && (
        <div className="choices">
          <ModelAndMode
            key={`${form.machine} ${provider.name}`}
            machine={form.machine}
            value={choice}
            onChange={change}
          />
        </div>
      )}
      {rivals.map((rival, at) => (
        <Rival
          key={at}
          machine={form.machine}
          agents={agents}
          value={rival}
          onChange={(edit) =>
            change({ rivals: rivals.map((each) => (each === rival ? { ...each, ...edit } : each)) })
          }
          onRemove={() => change({ rivals: rivals.filter((each) => each !== rival) })}
        />
      ))}
      <FolderPicker
        machine={form.machine}
        path={cwd}
        recent={home?.recent ?? []}
        onChange={(path) => change({ cwd: path })}
      />
      {provider?.takes_command && argumentsField}
      {canSend && (
        <label className="field">
          <span>
            {t`First message`} {!compares && <span className="muted">{t`(optional)`}</span>}
          </span>
          <textarea
            className="input"
            {...field("prompt")}
            rows={3}
            required={compares}
            data-autofocus={!!(form.cwd ?? form.near) && !touch}
          />
        </label>
      )}
      <div className="row wrap worktree-choice">
        <Checkbox
          label={compares ? t`Each agent works in a new git worktree` : t`Work in a new git worktree`}
          checked={form.worktree || compares}
          disabled={compares}
          onChange={(event) => change({ worktree: event.target.checked })}
        />
        {canCompare && rivals.length < MOST_RIVALS && (
          <Button variant="ghost" icon={Plus} onClick={addRival}>
            {t`Compare with another agent`}
          </Button>
        )}
      </div>
      {(form.worktree || compares) && (
        <WorktreeFields machine={form.machine} cwd={cwd} value={form} onChange={change} />
      )}
      <details open={hasMore || undefined}>
        <summary>{t`More options`}</summary>
        <div className="stack">
          {!provider?.takes_command && !compares && argumentsField}
          <Field label={t`Name`} {...field("name")} placeholder={t`The agent's own title`} />
          {!compares && (
            <Field label={t`Save as preset`} {...field("preset")} placeholder={t`Name of the preset`} />
          )}
        </div>
      </details>
      {outputs.map((output) => (
        <SetupOutput key={output.progress} machine={form.machine} {...output} />
      ))}
    </FormDialog>
  );
}

/** A machine's folders, and never those of the machine that was chosen before. */
function useFolders(machine: string, near?: string): Folders | undefined {
  const [found, setFound] = useState<Record<string, Folders>>({});
  useEffect(() => {
    api.get("folders", { machine, query: { near } }).then(
      (folders) => setFound((all) => ({ ...all, [machine]: folders })),
      () => {}, // starting says what is wrong
    );
  }, [machine, near]);
  return found[machine];
}

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("");

function parseArguments(text: string): string[] {
  try {
    return split(text);
  } catch {
    throw new Error(t`The arguments end inside a quote or after a backslash. Close or remove it.`);
  }
}

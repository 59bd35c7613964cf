import type { Mode, Model, ModeOptions, Widget } from "./workbench";

/** A custom mode's id is the address of its file. */
const nameOf = (mode: Mode) => (mode.isBuiltin ? mode.id : mode.name.get());

/**
 * A chat's model and mode. Those of a chat on show are its input's. One in the background keeps its own,
 * and borrows from `input` only what the workbench works out nowhere else.
 */
export function settingsOf(model: Model, widget: Widget | undefined, shown: boolean) {
  const input = widget?.input;
  const own = model.inputModel?.state.get();
  const modes = input?.currentChatModesObs?.get() ?? input?._currentChatModesObservable?.get();
  const all = [...(modes?.builtin ?? []), ...(modes?.custom ?? [])];
  const current =
    !shown && own?.mode ? all.find(({ id }) => id === own.mode?.id) : input?.currentModeObs.get();
  // Where the agents that replace them are there, the IDE's picker hides the other built-in modes.
  const replaced = ["agent", "Ask"].every((name) => all.some((mode) => nameOf(mode) === name));
  const ownModel = own?.selectedModel?.identifier ?? model.lastRequest?.modelId;
  return {
    model: (shown ? undefined : ownModel) ?? input?.currentLanguageModel ?? null,
    models: (input?.getModels() ?? []).map(({ identifier, metadata }) => ({
      id: identifier,
      label: metadata.name,
    })),
    mode: current ? nameOf(current) : null,
    modes: all
      .filter((mode) => mode === current || !(replaced && mode.isBuiltin && mode.id !== "agent"))
      .filter((mode) => mode.visibility?.get()?.userInvocable !== false)
      .map((mode) => ({ id: nameOf(mode), label: mode.label.get() })),
  };
}

/** The options that the IDE would send with, or null where they cannot be known. */
export function requestOptions(model: Model, widget: Widget | undefined, shown: boolean) {
  const settings = settingsOf(model, widget, shown);
  const last = model.lastRequest;
  let mode: ModeOptions;
  if (widget && settings.mode === nameOf(widget.input.currentModeObs.get())) {
    mode = widget.getModeRequestOptions();
  } else if (last?.modeInfo && last.userSelectedTools) {
    const tools = () => last.userSelectedTools;
    mode = { modeInfo: last.modeInfo, userSelectedTools: { get: tools, read: tools } };
  } else return null;
  // What the chat on show may do unasked must not pass to another.
  const permissionLevel = shown
    ? mode.modeInfo.permissionLevel
    : (model.inputModel?.state.get()?.permissionLevel ?? "default");
  const { kind } = mode.modeInfo;
  return {
    ...mode,
    modeInfo: { ...mode.modeInfo, permissionLevel },
    userSelectedModelId: settings.model ?? undefined,
    userSelectedModelConfiguration: settings.model
      ? widget?.input.getModelConfiguration?.(settings.model)
      : undefined,
    // Without this the project's instruction files are left out.
    instructionContext: {
      modeKind: kind,
      enabledTools: kind === "agent" ? mode.userSelectedTools?.get() : undefined,
    },
    agentIdSilent: shown ? widget?.lockedAgentId : undefined,
  };
}

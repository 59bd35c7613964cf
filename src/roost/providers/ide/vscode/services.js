const NEEDED = [
  "sendRequest",
  "cancelCurrentRequestForSession",
  "acquireExistingSession",
  "acquireOrLoadSession",
];
const RESTORED = 3;

/** The chat services, from the variables of the workbench's bundle; null where they are not as expected. */
export async function findServices(scope) {
  const service = serviceFinder(scope);
  // Until then the chat view has not loaded the chat that it showed before a reload.
  await service?.("lifecycleService")?.when?.(RESTORED);
  const chat = service?.("IChatService");
  const widgets = service?.("chatWidgetService");
  const usable =
    NEEDED.every((name) => chat?.[name]) && chat.chatModels?.addObserver && widgets?.getAllWidgets;
  if (!usable) return null;
  return {
    chat,
    widgets,
    agents: service("chatAgentService") || undefined,
    languageModels: service("ILanguageModelsService") || undefined,
    slashCommands: service("chatSlashCommandService") || undefined,
  };
}

function serviceFinder(scope) {
  for (const value of Object.values(scope.object ?? scope)) {
    try {
      if (typeof value?.knows !== "function" || typeof value.as !== "function") continue;
      const { instantiationService: injector } = value.as("workbench.contributions.kind");
      const ids = new Map([...injector._services._entries.keys()].map((id) => [String(id), id]));
      return (name) => ids.has(name) && injector.invokeFunction((all) => all.get(ids.get(name)));
    } catch {
      // Some of the bundle's values throw when they are touched.
    }
  }
  return null;
}

/** Keeps one listener on each event or observable that was followed since the last `sweep`. */
export function createFollower(listener) {
  let before = new Map();
  let now = new Map();
  function subscribe(source) {
    if (typeof source === "function") return source(listener);
    const observer = { beginUpdate() {}, endUpdate: listener, handleChange() {}, handlePossibleChange() {} };
    source.addObserver(observer);
    source.get(); // a derived value tells of a change only once it has been read
    return { dispose: () => source.removeObserver(observer) };
  }
  return {
    follow(...sources) {
      for (const source of sources) {
        if (!source || now.has(source)) continue;
        now.set(source, before.get(source) ?? subscribe(source));
        before.delete(source);
      }
    },
    sweep() {
      for (const subscription of before.values()) subscription.dispose();
      [before, now] = [now, new Map()];
    },
  };
}

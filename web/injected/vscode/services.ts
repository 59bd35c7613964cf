import type { Disposable, Emitter, Observable, Services } from "./workbench";

const NEEDED = [
  "sendRequest",
  "cancelCurrentRequestForSession",
  "acquireExistingSession",
  "acquireOrLoadSession",
] as const;
const RESTORED = 3;

/** The chat services, from the variables of the workbench's bundle; null where they are not as expected. */
export async function findServices(scope: object) {
  const service = serviceFinder(scope);
  if (!service) return null;
  // Until then the chat view has not loaded the chat that it showed before a reload.
  await service("lifecycleService")?.when?.(RESTORED);
  const chat = service("IChatService");
  const widgets = service("chatWidgetService");
  if (!chat?.chatModels?.addObserver || !widgets?.getAllWidgets || NEEDED.some((name) => !chat[name]))
    return null;
  return {
    chat,
    widgets,
    agents: service("chatAgentService"),
    languageModels: service("ILanguageModelsService"),
    slashCommands: service("chatSlashCommandService"),
  };
}

interface Registry {
  knows(id: string): boolean;
  as(id: string): {
    instantiationService: {
      _services: { _entries: Map<unknown, unknown> };
      invokeFunction<Result>(use: (all: { get<Service>(id: unknown): Service }) => Result): Result;
    };
  };
}

function serviceFinder(scope: { object?: object }) {
  for (const value of Object.values(scope.object ?? scope) as (Registry | undefined)[]) {
    try {
      if (typeof value?.knows !== "function" || typeof value.as !== "function") continue;
      const { instantiationService: injector } = value.as("workbench.contributions.kind");
      const ids = new Map([...injector._services._entries.keys()].map((id) => [String(id), id]));
      return <Name extends keyof Services>(name: Name) =>
        ids.has(name) ? injector.invokeFunction((all) => all.get<Services[Name]>(ids.get(name))) : undefined;
    } catch {
      // Some of the bundle's values throw when they are touched.
    }
  }
  return null;
}

type Source = Emitter | Observable;

/** Keeps one listener on each event or observable that was followed since the last `sweep`. */
export function createFollower(listener: () => void) {
  let before = new Map<Source, Disposable>();
  let now = new Map<Source, Disposable>();
  function subscribe(source: Source): Disposable {
    if (typeof source === "function") return source(listener);
    const observer = { beginUpdate() {}, endUpdate: listener, handleChange() {}, handlePossibleChange() {} };
    source.addObserver(observer);
    source.get(); // a derived value tells of a change only once it has been read
    return { dispose: () => source.removeObserver(observer) };
  }
  return {
    follow(...sources: (Source | undefined)[]) {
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

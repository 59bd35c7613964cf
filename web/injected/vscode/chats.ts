import { createChanges, refuse } from "../changes";
import type { Answer, Entry } from "../reports";
import { asksOf } from "./asks";
import { createFollower, findServices } from "./services";
import { requestOptions, settingsOf } from "./settings";
import { endingOf, entriesOf, isOver } from "./turns";
import type { Agent, Hold, Model, Request, Uri } from "./workbench";

type Found = NonNullable<Awaited<ReturnType<typeof findServices>>>;

const NEVER_CANCELLED = { isCancellationRequested: false, onCancellationRequested: () => ({ dispose() {} }) };
const LOCAL = "vscode-chat-session";

export async function main(scope: object) {
  const services = await findServices(scope);
  return services && new Chats(services);
}

/** It stands in until the real agent is there, and then sends each request again under a new id. */
const isPlaceholder = (agent?: Agent) => !!agent?.id.startsWith("setup.");
const keyOf = (model: Model) => model.sessionResource.toString();
const nativeId = (resource: Uri) =>
  resource.scheme === LOCAL
    ? atob(resource.path.slice(1).replaceAll("-", "+").replaceAll("_", "/"))
    : `${resource}`;
/** Restoring a checkpoint hides the later requests, and the next message removes them. */
const isUndone = ({ shouldBeRemovedOnSend: removal }: Request) => !!removal && !removal.afterUndoStop;
const isActive = (model: Model) => !!model.lastRequest?.response && !isOver(model.lastRequest.response);

/** The chats on show, and those that Roost holds open in the background. Nothing here moves the focus. */
class Chats {
  /** The workbench unloads a chat that nothing refers to. */
  private readonly held = new Map<string, Hold>();
  /** By chat and request, the entries that Roost has; a turn that cannot change any more is `true`. */
  private sent = new Map<string, Record<string, Set<string> | true>>();
  /** A chat keeps its id when a retry or an edit empties it for a moment. */
  private readonly begun = new WeakSet<Model>();
  private readonly changes = createChanges(() => this.#dispose());
  private readonly follower = createFollower(() => this.changes.note());
  private readonly chat: Found["chat"];

  constructor(private readonly services: Found) {
    this.chat = services.chat;
    // As the IDE does for a first message; those from Roost wait for it.
    this.chat.activateDefaultAgent?.("panel").catch(() => {});
  }

  wait = () => this.changes.wait();
  leave = () => this.changes.close();

  read(known: string[]) {
    const { follow, sweep } = this.follower;
    const widgets = this.services.widgets.getAllWidgets();
    follow(
      this.chat.chatModels,
      this.services.widgets.onDidAddWidget,
      this.services.languageModels?.onDidChangeLanguageModels,
    );
    follow(this.services.agents?.onDidChangeAgents, ...widgets.map((widget) => widget.onDidChangeViewModel));
    const models = [...this.chat.chatModels.get()].filter((model) => model.initialLocation === "panel");
    for (const model of models) {
      follow(model.onDidChange, model.onDidChangePendingRequests, model.inputModel?.state);
      follow(model.lastRequest?.response?.onDidChange, model.requestNeedsInput);
      model.requestNeedsInput.get();
      const { widget, shown } = this.#place(model);
      if (shown) follow(widget.input.currentModeObs, widget.input.selectedLanguageModel);
      // One that is left at work stays, so that its end is seen and its queue is sent.
      if (isActive(model) && !shown) this.#hold(this.chat.acquireExistingSession(model.sessionResource));
      else if (shown) this.#release(keyOf(model));
    }
    const listed = models.filter((model) => this.#place(model).shown || this.held.has(keyOf(model)));
    this.sent = new Map(
      listed.map(keyOf).map((key) => [key, (known.includes(key) && this.sent.get(key)) || {}]),
    );
    const chats = listed.map((model) => this.#describe(model));
    sweep();
    this.changes.taken();
    return chats;
  }

  async send(key: string, { text, now }: { text: string; now: boolean }) {
    const model = this.#model(key);
    if (!model) return refuse("The chat is no longer open");
    const { widget, shown } = this.#place(model);
    const command = /^\s*\/(\S+)/.exec(text)?.[1];
    // These act on whichever chat had the focus last, and take the focus.
    if (
      command &&
      this.services.slashCommands?.hasCommand?.(
        command,
        model.sessionResource.scheme === LOCAL ? "local" : "",
      )
    ) {
      return {
        invalid: `/${command} acts on the IDE's window, not on this chat. Run it in the remote view.`,
      };
    }
    const hold = this.#hindrance(model);
    if (hold) return refuse(hold);
    if (model.requestNeedsInput.get()) return refuse("The agent is waiting for an answer first");
    if (isActive(model) && !now) return refuse("Waiting for this turn to end");
    const options = {
      ...requestOptions(model, widget, shown),
      queue: isActive(model) ? "steering" : undefined,
    };
    if (model.checkpoint) model.setCheckpoint(undefined); // as the IDE does when it goes on from one
    const result = await this.chat.sendRequest(model.sessionResource, text, options);
    if (result?.kind !== "rejected") return null;
    if (result.reason === "Request already in progress") return refuse("Waiting for this turn to end");
    return { invalid: `The IDE refused it: ${result.reason}` };
  }

  withdraw(key: string, { text }: { text: string }) {
    const model = this.#model(key);
    const pending = model?.getPendingRequests().find(({ request }) => request.message.text === text);
    if (!model || !pending || isActive(model)) return refuse("The agent has taken it");
    this.chat.removePendingRequest(model.sessionResource, pending.request.id);
  }

  answer(key: string, given: Answer) {
    const model = this.#model(key);
    const ask = asksOf(model?.lastRequest, this.chat).find(({ approval }) => approval.id === given.approval);
    if (!model || !ask)
      return refuse("That approval is no longer open: it was answered, or the agent moved on.");
    ask.answer(given);
    const { widget, shown } = this.#place(model);
    if (shown && ask.approval.kind === "question") widget.input.clearQuestionCarousel?.();
    this.changes.note();
  }

  async interrupt(key: string) {
    const model = this.#model(key);
    if (model) await this.chat.cancelCurrentRequestForSession(model.sessionResource);
  }

  setModel(key: string, { model: wanted }: { model: string }) {
    const model = this.#model(key);
    if (!model) return refuse("The chat is no longer open");
    const { widget, shown } = this.#place(model);
    const selectedModel = widget?.input.getModels().find(({ identifier }) => identifier === wanted);
    if (!selectedModel) return refuse("The IDE no longer offers that model. Choose another.");
    if (shown) widget.input.switchModel(selectedModel.metadata);
    else model.inputModel?.setState({ selectedModel });
  }

  setMode(key: string, { mode }: { mode: string }) {
    const model = this.#model(key);
    if (!model) return refuse("The chat is no longer open");
    const { widget, shown } = this.#place(model);
    if (!shown) return refuse("The mode of a chat can change only while the IDE shows it. Open it there.");
    widget.input.setChatMode(mode);
  }

  async past() {
    const chats = await this.chat.getLocalSessionHistory();
    return chats
      .filter(({ sessionResource }) => this.#model(`${sessionResource}`)?.getRequests().length !== 0)
      .map((chat) => ({
        native_id: nativeId(chat.sessionResource),
        title: chat.title ?? "",
        active_at: (chat.lastMessageDate ?? 0) / 1000,
      }))
      .sort((a, b) => b.active_at - a.active_at);
  }

  /** In the background, so that the user's view stays as it is. */
  async open(_key: null, { id }: { id: string | null }) {
    const [reference] = id === null ? [this.chat.startNewLocalSession("panel")] : await this.#load([id]);
    return reference ? this.#hold(reference) : refuse("The IDE no longer has that chat. Start a new one.");
  }

  async recall(ids: string[]) {
    for (const reference of await this.#load(ids)) if (reference) this.#hold(reference);
  }

  async close(key: string) {
    await this.interrupt(key);
    this.#release(key);
  }

  async #load(ids: string[]) {
    const past = ids.length ? await this.chat.getLocalSessionHistory() : [];
    const resources = past.map((chat) => chat.sessionResource).filter((each) => ids.includes(nativeId(each)));
    return Promise.all(
      resources.map((each) => this.chat.acquireOrLoadSession(each, "panel", NEVER_CANCELLED)),
    );
  }

  #describe(model: Model) {
    const { widget, shown } = this.#place(model);
    const requests = model.getRequests().filter((request) => !isUndone(request));
    if (model.lastRequest) this.begun.add(model);
    const waiting = isActive(model) ? model.requestNeedsInput.get() : undefined;
    return {
      key: keyOf(model),
      id: this.begun.has(model) ? nativeId(model.sessionResource) : null,
      state: waiting ? "blocked" : isActive(model) ? "working" : "idle",
      label: waiting?.detail ?? null,
      entries: model.getRequests().flatMap((request) => this.#news(model, request)),
      kept: requests.map(({ id }) => id),
      approvals: asksOf(model.lastRequest, this.chat).map(({ approval }) => approval),
      ending: endingOf(requests.at(-1)),
      pending: model.getPendingRequests().map(({ request }) => request.message.text),
      hold: this.#hindrance(model),
      without: shown ? ["stop"] : ["modes"],
      command_prefixes: ["/"],
      title: requests.length ? model.title : "",
      ...settingsOf(model, widget, shown),
    };
  }

  #news(model: Model, request: Request): Entry[] {
    const sent = this.sent.get(keyOf(model)) ?? {};
    if (isUndone(request)) delete sent[request.id];
    const had = sent[request.id];
    if (had === true || request.isHiddenFromTranscript || isUndone(request)) return [];
    if (isPlaceholder(request.response?.agent) && !isOver(request.response)) return [];
    const entries = entriesOf(request);
    const texts = entries.map((entry) => JSON.stringify(entry));
    sent[request.id] = (isOver(request.response) && request !== model.lastRequest) || new Set(texts);
    return texts.filter((text) => !had?.has(text)).map((text) => JSON.parse(text));
  }

  #hindrance(model: Model) {
    const { widget, shown } = this.#place(model);
    if ((model.checkpoint && !isUndone(model.checkpoint)) || (shown && widget.viewModel?.editing))
      return "An earlier message is being edited in the IDE";
    const options = requestOptions(model, widget, shown);
    if (!options) return "Open this chat in the IDE, which alone knows its mode";
    const agent = this.services.agents?.getDefaultAgent("panel", options.modeInfo.kind);
    if (model.sessionResource.scheme === LOCAL && isPlaceholder(agent)) {
      return "The IDE's chat agent is starting, or is not set up";
    }
    return widget?.input.getModels().length ? null : "The IDE offers no model yet";
  }

  #model(key: string) {
    return [...this.chat.chatModels.get()].find((model) => keyOf(model) === key);
  }

  #place(model: Model) {
    const own = this.services.widgets.getWidgetBySessionResource(model.sessionResource);
    const other = this.services.widgets
      .getAllWidgets()
      .find((widget) => widget.location === "panel" && widget.viewModel);
    return own ? { widget: own, shown: true as const } : { widget: other, shown: false as const };
  }

  #hold(reference: Hold) {
    const key = keyOf(reference.object);
    this.held.get(key)?.dispose();
    this.held.set(key, reference);
    return key;
  }

  #release(key: string) {
    this.held.get(key)?.dispose();
    this.held.delete(key);
  }

  #dispose() {
    this.follower.sweep();
    for (const key of [...this.held.keys()]) this.#release(key);
  }
}

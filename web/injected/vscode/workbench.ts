/** The parts of VS Code's internal chat model that Roost uses. What older versions lack is optional. */

export interface Disposable {
  dispose(): void;
}
export type Emitter = (listener: () => void) => Disposable;
export interface Observable<Value = unknown> {
  get(): Value;
  addObserver(observer: object): void;
  removeObserver(observer: object): void;
}
export interface Uri {
  scheme: string;
  path: string;
}
export type Text = string | { value?: unknown };

export interface ResultDetails {
  isError?: boolean;
  output?: { value?: unknown } | { value?: unknown }[];
}

export interface CallState {
  type: number;
  reason?: number;
  confirmationMessages?: { title?: Text; message?: Text };
  contentForModel?: { value?: unknown }[];
  resultDetails?: ResultDetails;
  confirm(verdict: { type: number }): void;
}

/** One that was loaded from disk has no `state` and no `parameters`. */
export interface Call {
  kind: "toolInvocation" | "toolInvocationSerialized";
  toolId: string;
  toolCallId: string;
  subAgentInvocationId?: string;
  invocationMessage?: Text;
  parameters?: unknown;
  state?: Observable<CallState>;
  isConfirmed?: boolean | { type: number };
  resultDetails?: ResultDetails;
  toolSpecificData?: {
    commandLine?: { original: string; toolEdited?: string; userEdited?: string };
    terminalCommandState?: { exitCode?: number };
    terminalCommandOutput?: { text?: string };
  };
}

export interface Question {
  id: string;
  type: "text" | "singleSelect" | "multiSelect";
  title?: Text;
  message?: Text;
  options?: { label: string; value: unknown }[];
  allowFreeformInput?: boolean;
}

export interface Questions {
  kind: "questionCarousel";
  questions: Question[];
  isUsed?: boolean;
  allowSkip?: boolean;
  resolveId?: string;
  dismiss?(answers?: object): void;
}

export interface Elicitation {
  kind: "elicitation2";
  state: Observable<string>;
  title: Text;
  message: Text;
  acceptButtonLabel: string;
  rejectButtonLabel?: string;
  accept(value: boolean): unknown;
  reject?(): unknown;
}

export interface Reference {
  kind: "inlineReference";
  name?: string;
  inlineReference: Partial<Uri> & { name?: string; uri?: Uri };
}

export type Part =
  | Call
  | Questions
  | Elicitation
  | Reference
  | { kind: "markdownContent" | "warning"; content: Text }
  | { kind: "thinking"; value?: string | string[] }
  | { kind: "hook"; stopReason?: string }
  | { kind: "textEditGroup" | "notebookEditGroup"; uri: Uri };

export interface Agent {
  id: string;
}

export interface Response {
  state: number;
  agent?: Agent;
  response: { value: Part[] };
  result?: { errorDetails?: { message?: string } };
  onDidChange: Emitter;
}

export interface ModeOptions {
  modeInfo: { kind: string; permissionLevel?: string };
  userSelectedTools?: { get(): unknown; read(): unknown };
}

export interface Request {
  id: string;
  message: { text: string };
  timestamp?: number;
  response?: Response;
  modelId?: string;
  modeInfo?: ModeOptions["modeInfo"];
  userSelectedTools?: unknown;
  isSystemInitiated?: boolean;
  systemInitiatedLabel?: string;
  isHiddenFromTranscript?: boolean;
  shouldBeRemovedOnSend?: { afterUndoStop?: string };
}

export interface LanguageModel {
  identifier: string;
  metadata: { name: string };
}

export interface Model {
  sessionResource: Uri;
  initialLocation: string;
  title: string;
  lastRequest?: Request;
  checkpoint?: Request;
  requestNeedsInput: Observable<{ detail?: string } | undefined>;
  inputModel?: {
    state: Observable<
      { mode?: { id: string }; selectedModel?: LanguageModel; permissionLevel?: string } | undefined
    >;
    setState(state: { selectedModel: LanguageModel }): void;
  };
  onDidChange: Emitter;
  onDidChangePendingRequests?: Emitter;
  getRequests(): Request[];
  getPendingRequests(): { request: Request }[];
  setCheckpoint(request: undefined): void;
}

/** Keeps a chat loaded until it is disposed of. */
export interface Hold extends Disposable {
  object: Model;
}

export interface Mode {
  id: string;
  isBuiltin: boolean;
  name: Observable<string>;
  label: Observable<string>;
  visibility?: Observable<{ userInvocable?: boolean } | undefined>;
}
type Modes = Observable<{ builtin: Mode[]; custom: Mode[] }>;

export interface Widget {
  location: string;
  lockedAgentId?: string;
  viewModel?: { editing?: unknown };
  onDidChangeViewModel: Emitter;
  getModeRequestOptions(): ModeOptions;
  input: {
    currentLanguageModel?: string;
    selectedLanguageModel?: Observable;
    currentModeObs: Observable<Mode>;
    currentChatModesObs?: Modes;
    _currentChatModesObservable?: Modes;
    getModels(): LanguageModel[];
    getModelConfiguration?(model: string): unknown;
    switchModel(metadata: LanguageModel["metadata"]): void;
    setChatMode(mode: string): void;
    clearQuestionCarousel?(): void;
  };
}

export interface ChatService {
  chatModels: Observable<Iterable<Model>>;
  activateDefaultAgent?(location: string): Promise<void>;
  sendRequest(
    chat: Uri,
    text: string,
    options: object,
  ): Promise<{ kind: string; reason?: string } | undefined>;
  cancelCurrentRequestForSession(chat: Uri): Promise<void>;
  removePendingRequest(chat: Uri, request: string): void;
  notifyQuestionCarouselAnswer(request: string, resolveId: string, answers?: object): void;
  getLocalSessionHistory(): Promise<{ sessionResource: Uri; title?: string; lastMessageDate?: number }[]>;
  startNewLocalSession(location: string): Hold;
  acquireExistingSession(chat: Uri): Hold;
  acquireOrLoadSession(chat: Uri, location: string, cancellation: object): Promise<Hold | undefined>;
}

/** By the name that the workbench has for each. */
export interface Services {
  lifecycleService: { when?(phase: number): Promise<void> };
  IChatService: ChatService;
  chatWidgetService: {
    onDidAddWidget: Emitter;
    getAllWidgets(): Widget[];
    getWidgetBySessionResource(chat: Uri): Widget | undefined;
  };
  chatAgentService: {
    onDidChangeAgents: Emitter;
    getDefaultAgent(location: string, mode: string): Agent | undefined;
  };
  ILanguageModelsService: { onDidChangeLanguageModels: Emitter };
  chatSlashCommandService: { hasCommand?(name: string, sessionType: string): boolean };
}

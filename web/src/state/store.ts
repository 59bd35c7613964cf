import { create } from "zustand";
import type {
  Attention,
  Machine,
  Marks,
  Message,
  Progress,
  ProviderInfo,
  Schema,
  Session,
  Workspace,
} from "../api/types";

/** The daemon's state, as its events describe it. Views read it; changes go through the API. */
export interface State {
  /** The first snapshot has arrived. */
  ready: boolean;
  signedOut: boolean;
  machine: string;
  machines: Record<string, Machine>;
  sessions: Record<string, Session>;
  /** Undelivered messages by session, in order. */
  queues: Record<string, Message[]>;
  marks: Record<string, Marks>;
  workspace: Workspace;
  inbox: Attention[];
  progress: Record<string, Progress>;
  providers: ProviderInfo[];
  /** What the daemon has said of its database, if anything. */
  storage: Schema<"StorageChanged"> | undefined;
  /** Seconds by which the daemon's clock is ahead of this device's. */
  clockOffset: number;
}

export const useStore = create<State>(() => ({
  ready: false,
  signedOut: false,
  machine: "",
  machines: {},
  sessions: {},
  queues: {},
  marks: {},
  // Nothing that reads the settings is shown before the first snapshot.
  workspace: { order: [], split: [], presets: [], settings: {} as Workspace["settings"] },
  inbox: [],
  progress: {},
  providers: [],
  storage: undefined,
  clockOffset: 0,
}));

/** One empty list for all selectors, whose results are compared by identity. */
export const NONE: never[] = [];

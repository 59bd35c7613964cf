import type { components } from "./schema.generated";

type All = components["schemas"];

/** A type of the Python model, as the daemon sends it. */
export type Schema<Name extends string> = `${Name}-Output` extends keyof All
  ? All[`${Name}-Output`]
  : Name extends keyof All
    ? All[Name]
    : never;

export type Answer = Schema<"Answer">;
export type Approval = Schema<"Approval">;
export type Attachment = Schema<"Attachment">;
export type Attention = Schema<"Attention">;
export type Event = Schema<"Event">;
export type Folders = Schema<"Folders">;
export type Item = Schema<"Item">;
export type ItemPage = Schema<"ItemPage">;
export type Machine = Schema<"Machine">;
export type Marks = Schema<"Marks">;
export type Message = Schema<"Message">;
export type Preset = Schema<"Preset">;
export type Progress = Schema<"Progress">;
export type ProviderInfo = Schema<"ProviderInfo">;
export type Question = Schema<"Question">;
export type Session = Schema<"Session">;
export type Settings = Schema<"Settings">;
export type Tail = Schema<"Tail">;
export type Tool = Schema<"Tool">;
export type Workspace = Schema<"Workspace">;
export type Capability = Session["capabilities"][number];

/** Where in a page the parts of a chat are. docs/selectors.md describes each key. */

export type MessageKind = "user" | "error" | "tool" | "thinking" | "assistant";
export type Effect = "allow" | "allow_always" | "deny";
export type Key =
  | MessageKind
  | ("panel" | "input" | "draft" | "send" | "stop" | "idle" | "working" | "dialog")
  | ("chat_id" | "title" | "model" | "row" | "ignore")
  | ("approval" | "approval_text" | "button" | "question" | "question_text" | "option");

export type Selectors = Partial<Record<Key, string>>;
export interface Profile extends Selectors, Partial<Record<Effect, string[]>> {
  chat_id_attribute?: string;
  row_attribute?: string;
  user_attribute?: string;
  paste_needs_focus?: boolean;
}

import type { Entry, Item, Tool } from "../reports";
import type { Call, Part, Reference, Request, Response } from "./workbench";

export const RESPONSE = { running: 0, complete: 1, cancelled: 2, failed: 3, needsInput: 4 };
export const TOOL = { streaming: 0, asking: 1, running: 2, askingAfter: 3, completed: 4, cancelled: 5 };
export const CONFIRMED = { denied: 0, byUser: 4, skipped: 5 };

/** The text of a string or of Markdown. Anything else has none. */
export function plain(text: unknown): string {
  const value = text && typeof text === "object" && "value" in text ? text.value : text;
  return typeof value === "string" ? value : "";
}
export const isOver = (response?: Response) =>
  !!response && ![RESPONSE.running, RESPONSE.needsInput].includes(response.state);
export const callId = (request: Request, part: Call) => `${request.id}:${part.toolCallId}`;

const isCall = (part: Part): part is Call => part.kind?.startsWith("toolInvocation");
const hasWords = (text: string) => /[^\s`]/.test(text);

/** What will run, which is not always what the model wrote. */
export function commandOf({ toolSpecificData }: Call) {
  const line = toolSpecificData?.commandLine;
  return line && plain(line.userEdited ?? line.toolEdited ?? line.original).trim();
}

/** A request and its response as entries. Their ids are the same once the chat is loaded from disk. */
export function entriesOf(request: Request) {
  const at = (Number(request.timestamp) || Date.now()) / 1000;
  const kind = request.isSystemInitiated ? "notice" : "user";
  const text = request.systemInitiatedLabel ?? request.message.text;
  const entries: Entry[] = [{ item: { id: request.id, at, kind, text } }];
  const over = isOver(request.response);
  let run: Entry | undefined;
  let runs = 0;
  const note = (name: string, text: string, is_error: boolean) =>
    entries.push({ item: { id: `${request.id}:${name}`, at, kind: "notice", text, is_error } });
  function say(kind: Item["kind"], text: string) {
    if (run?.item.kind === kind) run.item.text += text;
    else if (text.trim()) {
      run = { item: { id: `${request.id}:${runs++}`, at, kind, text }, restored: over };
      entries.push(run);
    }
  }
  const parts = request.response?.response.value ?? [];
  const last = parts.findLast(
    (part) => isCall(part) || (part.kind === "markdownContent" && hasWords(plain(part.content))),
  );
  let call: Tool | undefined;
  let edited = new Set<string>();
  for (const part of parts) {
    if (part.kind === "markdownContent") say("assistant", plain(part.content));
    else if (part.kind === "inlineReference") say("assistant", `\`${referenceName(part)}\``);
    else if (part.kind === "thinking") say("thinking", [part.value ?? ""].flat().join(""));
    else if (part.kind === "warning") say("notice", plain(part.content));
    else if (part.kind === "hook" && part.stopReason) note(`hook:${entries.length}`, part.stopReason, true);
    else if ((part.kind === "textEditGroup" || part.kind === "notebookEditGroup") && call) {
      call.summary = [...edited.add(plain(call.input.filePath) || part.uri.path)].join(", ");
    } else if (isCall(part)) {
      const made = toolEntries(request, part, at, part === last);
      [run, call, edited] = [undefined, made[0]?.item.tool, new Set()];
      entries.push(...made);
    }
  }
  if (run && !over) run.streaming = true;
  const ending = endingOf(request);
  if (ending?.outcome === "failed" && ending.error) note("error", ending.error, true);
  if (ending?.outcome === "interrupted") note("stopped", "Interrupted", false);
  // An edit leaves an empty code block where the IDE draws its file.
  for (const { item } of entries)
    if (item.kind === "assistant") item.text = item.text.replaceAll("\n```\n\n```\n", "");
  return entries.filter(({ item }) => item.kind !== "assistant" || hasWords(item.text));
}

function referenceName({ name, inlineReference: target }: Reference) {
  return name ?? target.name ?? (target.uri ?? target).path?.split("/").at(-1) ?? "";
}

function toolEntries(request: Request, part: Call, at: number, isLast: boolean) {
  const state = part.state?.get();
  const data = part.toolSpecificData ?? {};
  const details = state?.resultDetails ?? part.resultDetails;
  const id = callId(request, part);
  const command = commandOf(part);
  const parent = part.subAgentInvocationId ? `${request.id}:${part.subAgentInvocationId}` : null;
  const given = part.parameters ?? (command ? { command } : {});
  const input: Tool["input"] =
    typeof given === "object" && !Array.isArray(given) ? { ...given } : { input: given };
  const message = plain(part.invocationMessage);
  const tool: Tool = {
    name: part.toolId,
    input,
    status: statusOf(request.response, part, isLast),
    summary:
      command ?? (message.replace(/\[[^\]]*\]\([\w-]+:\/[^)]*?([^/)]*)\)/g, "$1") || plain(input.filePath)),
  };
  const pieces = state?.contentForModel ?? [details?.output ?? []].flat();
  const result = pieces.map(({ value }) => (typeof value === "string" ? value : "")).join("");
  const output = data.terminalCommandOutput?.text && withoutEscapes(data.terminalCommandOutput.text);
  const entries: Entry[] = [
    { item: { id, at, kind: "tool", text: output ? "" : result, tool, parent }, restored: !state },
  ];
  if (output?.trim()) {
    entries.push({ item: { id: `${id}:output`, at, kind: "terminal", text: output, call: id, parent } });
  }
  return entries;
}

/** The IDE keeps output as a picture of its terminal, in which a gap may be a move of the cursor. */
function withoutEscapes(text: string) {
  const gap = (_: string, given: string, verb: string) =>
    verb === "C" ? " ".repeat(Math.min(Number(given) || 1, 1000)) : "";
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it matches terminal escapes
  return text.replace(/\x1b\[([0-?]*)[ -/]*([@-~])/g, gap).replaceAll("\r\n", "\n");
}

/** The IDE saves every call as complete, and ends one that Stop cuts off as if it had returned. */
function statusOf(response: Response | undefined, part: Call, isLast: boolean): Tool["status"] {
  const state = part.state?.get();
  const details = state?.resultDetails ?? part.resultDetails;
  const exitCode = part.toolSpecificData?.terminalCommandState?.exitCode;
  const isStopped = response?.state === RESPONSE.cancelled;
  const saved = typeof part.isConfirmed === "object" ? part.isConfirmed.type : part.isConfirmed;
  const verdict = state ? state.reason : saved;
  if (verdict === CONFIRMED.skipped) return "denied";
  if (verdict === CONFIRMED.denied || verdict === false) return isStopped ? "interrupted" : "denied";
  if (state ? state.type !== TOOL.completed : verdict === undefined)
    return isOver(response) ? "interrupted" : "running";
  const hasResult = exitCode !== undefined || details || state?.contentForModel?.length;
  if (isStopped && (exitCode === -1 || (isLast && !hasResult))) return "interrupted";
  return details?.isError || exitCode ? "failed" : "completed";
}

export function endingOf(request?: Request) {
  const response = request?.response;
  if (!response || !isOver(response)) return null;
  const outcome = { [RESPONSE.cancelled]: "interrupted", [RESPONSE.failed]: "failed" }[response.state];
  return {
    turn: request.id,
    outcome: outcome ?? "completed",
    error: plain(response.result?.errorDetails?.message),
  };
}

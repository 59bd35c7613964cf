import type { Answer, Approval, Choice } from "../reports";
import { CONFIRMED, callId, commandOf, isOver, plain, TOOL } from "./turns";
import type { Call, ChatService, Elicitation, Question, Questions, Request } from "./workbench";

interface Ask {
  approval: Approval;
  answer(given: Answer): void;
}

const ALLOW: Choice = { id: "allow", label: "Allow", effect: "allow" };
const SKIP: Choice = { id: "skip", label: "Skip", effect: "deny" };

/** What the last turn waits for: each approval, with the function that answers that very one. */
export function asksOf(request: Request | undefined, chat: ChatService): Ask[] {
  if (!request?.response || isOver(request.response)) return [];
  return request.response.response.value.flatMap((part, place) => {
    const id = `${request.id}:ask:${place}`;
    if (part.kind === "toolInvocation") return toolAsk(request, part);
    if (part.kind === "questionCarousel" && !part.isUsed) return questionAsk(id, request, part, chat);
    if (part.kind === "elicitation2" && part.state.get() === "pending") return elicitationAsk(id, part);
    return [];
  });
}

function toolAsk(request: Request, part: Call): Ask | [] {
  const state = part.state?.get();
  if (state?.type !== TOOL.asking && state?.type !== TOOL.askingAfter) return [];
  const { title, message } = state.confirmationMessages ?? {};
  const after = state.type === TOOL.askingAfter;
  const result = after && (state.contentForModel ?? []).map(({ value }) => plain(value)).join("");
  return {
    approval: {
      id: `${callId(request, part)}:${state.type}`,
      kind: "tool",
      title: part.toolId,
      choices: [ALLOW, SKIP],
      text: result || (commandOf(part) ?? JSON.stringify(part.parameters ?? {}, null, 2)),
      description: after
        ? "May the model see this result?"
        : (plain(message) || plain(title)).replace(/\n+/g, " · "),
      call: callId(request, part),
    },
    answer: ({ choice }) =>
      state.confirm({ type: choice === ALLOW.id ? CONFIRMED.byUser : CONFIRMED.skipped }),
  };
}

function questionAsk(id: string, request: Request, part: Questions, chat: ChatService): Ask {
  const questions = part.questions.map((question) => ({
    text: plain(question.message) || plain(question.title),
    header: question.message ? plain(question.title) : "",
    options: (question.options ?? []).map(({ label }) => ({ label: String(label ?? "") })),
    multiple: question.type === "multiSelect",
    free_text: question.type === "text" || question.allowFreeformInput !== false,
  }));
  function answer({ answers }: Answer) {
    const given =
      answers && Object.fromEntries(part.questions.map((q, n) => [q.id, valueFor(q, answers[n] ?? [])]));
    if (part.dismiss) part.dismiss(given ?? undefined);
    else Object.assign(part, { data: given ?? {}, isUsed: true });
    if (part.resolveId) chat.notifyQuestionCarouselAnswer(request.id, part.resolveId, given ?? undefined);
  }
  const choices = part.allowSkip ? [SKIP] : [];
  return { approval: { id, kind: "question", title: "Question", choices, questions }, answer };
}

function valueFor(question: Question, texts: string[]) {
  if (question.type === "text") return texts[0];
  const picked = (question.options ?? []).filter(({ label }) => texts.includes(label));
  const written = texts.filter((text) => picked.every(({ label }) => label !== text)).join("\n");
  const values = picked.map(({ value }) => value);
  const selected =
    question.type === "multiSelect" ? { selectedValues: values } : { selectedValue: values[0] };
  return { ...selected, freeformValue: written || undefined };
}

function elicitationAsk(id: string, part: Elicitation): Ask {
  const choices = [{ ...ALLOW, label: part.acceptButtonLabel }];
  if (part.reject) choices.push({ ...SKIP, label: part.rejectButtonLabel ?? SKIP.label });
  return {
    approval: { id, kind: "tool", title: plain(part.title), choices, text: plain(part.message) },
    answer: ({ choice }) => void (choice === ALLOW.id ? part.accept(true) : part.reject?.()),
  };
}

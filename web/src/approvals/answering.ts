import { api } from "../api/client";
import type { Answer, Approval, Session } from "../api/types";
import { attempt } from "../ui/toast";

/** The shortcuts that answer an approval. None is a single key: words typed in the wrong place must allow nothing. */
export const ANSWER_KEYS = { allow: "$mod+Shift+Enter", deny: "$mod+Shift+Backspace" };

export const sendAnswer = (session: Session, approval: Approval, answer: Answer) =>
  attempt(
    api.post("sessions/{id}/approvals/{approval}", {
      path: { id: session.id, approval: approval.id },
      body: answer,
    }),
  );

/**
 * Press a button of the card in the focused row or the active pane, unless something is being written.
 * While any of what it would answer is out of sight, the key brings that into view instead.
 */
export function answerByKey(effect: keyof typeof ANSWER_KEYS): void {
  const focused = document.activeElement;
  if (focused?.matches("textarea, .input") && (focused as HTMLInputElement).value) return;
  const place =
    focused?.closest(".approval, [data-row]") ?? document.querySelector(".pane[data-active=true]");
  const card = place?.closest(".approval") ?? place?.querySelector(".approval");
  const button = card?.querySelector<HTMLButtonElement>(`[data-effect=${effect}]`);
  if (!card || !button || card.closest("[data-moving]") || reveal(card)) return;
  if (button.disabled) card.querySelector<HTMLElement>(".approval-more")?.click();
  else button.click();
}

/** Scrolls a card into view, and says whether that moved it. */
function reveal(card: Element): boolean {
  const before = card.getBoundingClientRect();
  card.scrollIntoView({ block: "nearest" });
  return Math.abs(card.getBoundingClientRect().top - before.top) > 1;
}

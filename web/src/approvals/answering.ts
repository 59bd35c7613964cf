import { Ban, Check } from "lucide-react";
import { api } from "../api/client";
import type { Answer, Approval, Session } from "../api/types";
import { said } from "../i18n/said";
import { can } from "../state/selectors";
import type { Command } from "../ui/Menu";
import { attempt } from "../ui/toast";

/** No single key answers: words typed in the wrong place must never allow anything. */
export const ANSWER_KEYS = { allow: "$mod+Shift+Enter", deny: "$mod+Shift+Backspace" };

export const sendAnswer = (session: Session, approval: Approval, answer: Answer) =>
  attempt(
    api.post("sessions/{id}/approvals/{approval}", {
      path: { id: session.id, approval: approval.id },
      body: answer,
    }),
  );

/** The choices of the session's first card. Each names its approval, so none can land on a later one. */
export function answerCommands(session?: Session): Command[] {
  const approval = session?.approvals[0];
  if (!approval || !can(session, "approve")) return [];
  return approval.choices.map((choice) => ({
    title: `${said(approval, "title")}: ${said(choice, "label")}`,
    icon: choice.effect === "deny" ? Ban : Check,
    run: () => sendAnswer(session, approval, { choice: choice.id }),
  }));
}

/** Press a button of the card in the focused row or the active pane, unless something is being written. */
export function answerByKey(effect: keyof typeof ANSWER_KEYS): void {
  const focused = document.activeElement;
  if (focused?.matches("textarea, .input") && (focused as HTMLInputElement).value) return;
  const place =
    focused?.closest(".approval, [data-row]") ?? document.querySelector(".pane[data-active=true] .approval");
  place?.querySelector<HTMLElement>(`[data-effect=${effect}]`)?.click();
}

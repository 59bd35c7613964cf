import { t } from "@lingui/core/macro";
import "./approvals.css";
import { Hand } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { Answer, Approval, Session } from "../api/types";
import { said } from "../i18n/said";
import { OpenTerminal } from "../session/OpenTerminal";
import { can } from "../state/selectors";
import { useTyped } from "../typed/useTyped";
import { Button } from "../ui/Button";
import { Code } from "../ui/Code";
import { Diff } from "../ui/Diff";
import { keyNames } from "../ui/Keys";
import { LateMarkdown } from "../ui/lateMarkdown";
import { ApprovalBody } from "./ApprovalBody";
import { ANSWER_KEYS, sendAnswer } from "./answering";
import { firstReply, isAnswered, QuestionField, type Reply, replyTexts } from "./QuestionField";

/** The most text that choices may have in one row. With more they are stacked, where the card is narrow. */
const ROW_CHARS = 48;

export function ApprovalCard({ session, approval }: { session: Session; approval: Approval }) {
  const { kind, text, diff, questions, choices } = approval;
  const [title, description] = [said(approval, "title"), said(approval, "description")];
  const blank = questions.map(firstReply);
  // An agent may use an approval's id again, for other questions.
  const key = `${session.id}/${approval.id}/${questions.length}`;
  const [replies, setReplies] = useTyped(`replies/${key}`, blank);
  const [reason, setReason] = useTyped(`reason/${key}`, "");
  const [busy, setBusy] = useState(false);
  const [endSeen, setEndSeen] = useState(false);
  // A command may do anything in its last line.
  const unread = kind === "tool" && !diff && !endSeen;
  const isComplete = replies.every((reply, at) => questions[at]?.optional || isAnswered(reply));
  const labels = choices.map((choice) => said(choice, "label"));
  const denial = choices.find(({ effect }) => effect === "deny");
  const allowance = questions.length ? undefined : choices.find(({ effect }) => effect === "allow");
  const shortcutOf = (choice: Approval["choices"][number]) =>
    choice === allowance || choice === denial
      ? keyNames(ANSWER_KEYS[choice === denial ? "deny" : "allow"]).join(" ")
      : undefined;

  async function answer(body: Answer) {
    setBusy(true);
    if (await sendAnswer(session, approval, body)) {
      setReplies(blank);
      setReason("");
    }
    setBusy(false);
  }

  function answerQuestions() {
    if (!busy && isComplete) answer({ answers: replies.map(replyTexts) });
  }

  function denyWithReason(event: FormEvent) {
    event.preventDefault();
    if (reason.trim() && !busy) answer({ choice: denial?.id, reason });
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset that is squeezed pushes its buttons out
    <div
      role="group"
      className="approval"
      data-tone="attention"
      data-kind={kind}
      aria-label={t`Approval: ${title}`}
    >
      <header className="row">
        <Hand className="toned" />
        <strong>{title}</strong>
        <span className="grow muted">{description}</span>
      </header>
      <ApprovalBody onEnd={setEndSeen}>
        {text && (kind === "dialog" || kind === "form") && <p className="approval-text">{text}</p>}
        {text &&
          (kind === "tool" || kind === "plan" || kind === "question") &&
          !questions.length &&
          !diff?.includes(`+++ ${text}\n`) &&
          (kind === "tool" ? <Code text={text} /> : <LateMarkdown text={text} />)}
        {diff && <Diff text={diff} />}
        {questions.map((question, at) => (
          <QuestionField
            key={at}
            isField={kind === "form"}
            question={question}
            reply={replies[at] as Reply}
            onChange={(reply) => setReplies(replies.with(at, reply))}
            onEnter={answerQuestions}
          />
        ))}
      </ApprovalBody>
      {can(session, "approve") || can(session, "dialogs") ? (
        <form
          className="approval-actions"
          data-listed={labels.join("").length > ROW_CHARS}
          onSubmit={denyWithReason}
        >
          {questions.length > 0 && (
            <Button
              variant="primary"
              disabled={busy || !isComplete}
              data-effect="allow"
              onClick={answerQuestions}
            >
              {kind === "form" ? t`Submit` : t`Answer`}
            </Button>
          )}
          {choices.map((choice, at) => (
            <Button
              key={choice.id}
              variant={at === 0 && choice.effect !== "deny" && !questions.length ? "primary" : "plain"}
              disabled={busy || (unread && choice.effect !== "deny")}
              data-effect={choice.effect}
              title={shortcutOf(choice)}
              onClick={() => answer({ choice: choice.id, reason: choice.effect === "deny" ? reason : "" })}
            >
              {labels[at]}
            </Button>
          ))}
          {denial && approval.takes_reason && !questions.some(({ free_text }) => free_text) && (
            <input
              className="input"
              aria-label={t`Reason for denying`}
              placeholder={kind === "plan" ? t`Say what to change…` : t`Deny with a reason…`}
              enterKeyHint="send"
              value={reason}
              onChange={(event) => setReason(event.target.value)}
            />
          )}
        </form>
      ) : (
        <div className="approval-actions">
          <span className="grow muted">{t`Answer this in the agent's own window.`}</span>
          <OpenTerminal session={session} />
        </div>
      )}
    </div>
  );
}

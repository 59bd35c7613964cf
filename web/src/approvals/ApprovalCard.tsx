import "./approvals.css";
import { Hand } from "lucide-react";
import { type FormEvent, useState } from "react";
import { api, sessionPath } from "../api/client";
import type { Answer, Approval, Session } from "../api/types";
import { OpenTerminal } from "../session/OpenTerminal";
import { can } from "../state/selectors";
import { Button } from "../ui/Button";
import { Code } from "../ui/Code";
import { Diff } from "../ui/Diff";
import { Markdown } from "../ui/Markdown";
import { attempt } from "../ui/toast";
import { isAnswered, QuestionField, type Reply, replyTexts } from "./QuestionField";

export function ApprovalCard({ session, approval }: { session: Session; approval: Approval }) {
  const { kind, title, description, text, diff, questions, choices } = approval;
  const [replies, setReplies] = useState<Reply[]>(() => questions.map(() => ({ picked: [], own: "" })));
  const [reason, setReason] = useState("");
  const [busy, setBusy] = useState(false);
  const denial = choices.find(({ effect }) => effect === "deny");

  async function answer(body: Answer) {
    setBusy(true);
    await attempt(api.post(sessionPath(session.id, "approvals", approval.id), body));
    setBusy(false);
  }

  function denyWithReason(event: FormEvent) {
    event.preventDefault();
    if (reason.trim() && !busy) answer({ choice: denial?.id, reason });
  }

  return (
    <fieldset className="approval" data-tone="attention" aria-label={`Approval: ${title}`}>
      <header className="row">
        <Hand className="toned" />
        <strong>{title}</strong>
        <span className="grow muted">{description}</span>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <div className="approval-body" tabIndex={0}>
        {text && !questions.length && (kind === "tool" ? <Code text={text} /> : <Markdown text={text} />)}
        {diff && <Diff text={diff} />}
        {questions.map((question, at) => (
          <QuestionField
            key={question.text}
            question={question}
            reply={replies[at] as Reply}
            onChange={(reply) => setReplies(replies.with(at, reply))}
          />
        ))}
      </div>
      {can(session, "approve") ? (
        <form className="approval-actions" onSubmit={denyWithReason}>
          {questions.length > 0 && (
            <Button
              variant="primary"
              disabled={busy || !replies.every(isAnswered)}
              onClick={() => answer({ answers: replies.map(replyTexts) })}
            >
              Answer
            </Button>
          )}
          {choices.map((choice, at) => (
            <Button
              key={choice.id}
              variant={at === 0 && choice.effect !== "deny" && !questions.length ? "primary" : "plain"}
              disabled={busy}
              onClick={() => answer({ choice: choice.id, reason: choice.effect === "deny" ? reason : "" })}
            >
              {choice.label}
            </Button>
          ))}
          {denial && approval.takes_reason && (
            <input
              className="input"
              aria-label="Reason for denying"
              placeholder="Deny with a reason…"
              enterKeyHint="send"
              value={reason}
              onChange={(event) => setReason(event.target.value)}
            />
          )}
        </form>
      ) : (
        <div className="approval-actions">
          <span className="grow muted">Answer this in the agent's own window.</span>
          <OpenTerminal session={session} />
        </div>
      )}
    </fieldset>
  );
}

import { plural, t } from "@lingui/core/macro";
import { ChevronRight, PencilLine } from "lucide-react";
import { type MouseEvent, useContext } from "react";
import { giveBack } from "../composer/drafts";
import { can } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { ChatContext } from "./context";
import { droppedPrompt, type Fold } from "./folds";

export function FoldHeading({ fold, onToggle }: { fold: Fold; onToggle: () => void }) {
  const prompt = fold.open ? undefined : droppedPrompt(fold);
  const { length } = fold.undone;
  return (
    <div className="fold row">
      <button
        type="button"
        className="aside grow"
        aria-expanded={fold.open}
        title={t`The agent no longer has this part of the conversation`}
        onClick={onToggle}
      >
        <ChevronRight className="chevron" />
        <span>
          {length > 1
            ? plural({ count: length }, { one: "Undone, # step", other: "Undone, # steps" })
            : t`Undone`}
        </span>
        {prompt && <q className="truncate">{prompt.text.slice(0, 300)}</q>}
      </button>
      {prompt && <EditAgain text={prompt.text} />}
    </div>
  );
}

/** Offers an undone prompt back: into the composer, or to the clipboard where there is none. */
export function EditAgain({ text }: { text: string }) {
  const { session: id } = useContext(ChatContext);
  const hasComposer = useStore(({ sessions: { [id]: session } }) => !!session && can(session, "send"));
  function edit({ currentTarget }: MouseEvent) {
    giveBack(id, text);
    currentTarget.closest(".pane")?.querySelector<HTMLElement>(".composer textarea")?.focus();
  }
  if (!hasComposer) return <CopyButton text={text} label={t`Copy message`} />;
  return (
    <Button
      variant="ghost"
      icon={PencilLine}
      title={t`Put this text back into the message box`}
      onClick={edit}
    >
      {t`Edit again`}
    </Button>
  );
}

import { plural, t } from "@lingui/core/macro";
import { ChevronRight, PencilLine } from "lucide-react";
import { type MouseEvent, useContext } from "react";
import type { Item } from "../api/types";
import { restoreAttachments } from "../composer/attachments";
import { giveBack } from "../composer/drafts";
import { can } from "../state/selectors";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { ChatContext } from "./context";
import { droppedPrompt, type Fold } from "./folds";
import { ownText } from "./ownText";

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
        {prompt && <q className="truncate">{ownText(prompt).slice(0, 300)}</q>}
      </button>
      {prompt && <EditAgain item={prompt} />}
    </div>
  );
}

/** Offers an undone prompt back: into the composer, or to the clipboard where there is none. */
export function EditAgain({ item }: { item: Item }) {
  const text = ownText(item);
  const { session: id } = useContext(ChatContext);
  const hasComposer = useStore(({ sessions: { [id]: session } }) => !!session && can(session, "send"));
  function edit({ currentTarget }: MouseEvent) {
    giveBack(id, text);
    restoreAttachments(id, item.attachments);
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

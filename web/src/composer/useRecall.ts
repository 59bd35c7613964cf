import { type RefObject, useRef } from "react";
import { flushSync } from "react-dom";
import { useTyped } from "../typed/useTyped";
import { attempt } from "../ui/toast";
import { setDraft, useDraft } from "./drafts";
import { EarlierMessages } from "./earlier";

interface Recalled {
  text: string;
  /** How many messages back it is. None once it has been edited. */
  depth?: number;
}

/** The composer's text: the draft, or an earlier message that lies over it and leaves it as it is. */
export function useRecall(session: string, field: RefObject<HTMLTextAreaElement | null>) {
  const draft = useDraft(session);
  const [recalled, setRecalled] = useTyped<Recalled | null>(`recalled/${session}`, null);
  const earlier = useRef<EarlierMessages>(undefined);
  const text = recalled?.text ?? draft;

  function setText(typed: string) {
    setRecalled(recalled && draft && typed ? { text: typed } : null);
    if (!recalled || !draft) setDraft(session, typed);
  }

  /** Go one message back (1) or forward (-1). Resolves to whether the text changed. */
  async function step(by: 1 | -1): Promise<boolean> {
    const depth = (recalled?.depth ?? 0) + by;
    if (depth < 0 || (recalled && !recalled.depth)) return false; // leaving an edited one would lose the edit
    if (!recalled || !earlier.current) earlier.current = new EarlierMessages(session);
    const texts = earlier.current.newest(depth);
    const found = (await attempt(texts)) && (await texts)[depth - 1];
    if ((depth && !found) || field.current?.value !== text) return false;
    flushSync(() => setRecalled(found ? { text: found, depth } : null));
    return true;
  }

  return { text, setText, step, recalled, coversDraft: !!recalled && !!draft };
}

/** Whether an arrow has nowhere left to move the caret: up (1) or down (-1). */
export function isAtEdge(field: HTMLTextAreaElement, by: 1 | -1): boolean {
  const { selectionStart, selectionEnd, value } = field;
  return (
    selectionStart === selectionEnd && (isOneLine(field) || selectionEnd === (by > 0 ? 0 : value.length))
  );
}

export const isOneLine = (field: HTMLElement) =>
  field.scrollHeight < 2 * Number.parseFloat(getComputedStyle(field).lineHeight);

import type { Approval } from "../reports";
import { isEnabled, type Layout, outermost } from "./layout";
import type { Effect, Key, Profile } from "./profile";

const EFFECTS: Effect[] = ["allow", "allow_always", "deny"];

/** The approvals and questions of a panel. A card's id holds only while that very card says the same. */
export function createCards(profile: Profile, layout: Layout) {
  const seen = new WeakMap<Element, { says: string; id: string }>();
  const effectOf = (label: string) => EFFECTS.find((effect) => profile[effect]?.includes(label));

  /** By its whole label. Two buttons with one label cannot be told apart, so neither counts. */
  function buttonsIn(card: HTMLElement, key: Key) {
    const found = outermost(layout.shown(card, key)).filter(isEnabled);
    const labels = found.map(layout.labelOf);
    const isAlone = (label: string) => label && labels.indexOf(label) === labels.lastIndexOf(label);
    return {
      labels,
      buttons: new Map(
        found.map((button, n) => [labels[n] ?? "", button] as const).filter(([label]) => isAlone(label)),
      ),
    };
  }

  function approvalIn(card: HTMLElement) {
    const { labels, buttons } = buttonsIn(card, "button");
    if (!labels.some(effectOf)) return [];
    const choices = [...buttons.keys()].flatMap((label) => {
      const effect = effectOf(label);
      return effect ? { id: label, label, effect } : [];
    });
    const text = layout.all(card, "approval_text").map(layout.plain).join("\n") || layout.plain(card);
    return offered(card, buttons, { kind: "tool", title: "Approval", choices, text }, choices.length > 0);
  }

  function questionIn(card: HTMLElement) {
    const { buttons } = buttonsIn(card, "option");
    const options = [...buttons.keys()].map((label) => ({ label }));
    const questions = [
      { text: layout.plain(layout.all(card, "question_text")[0] ?? card), options, free_text: false },
    ];
    return offered(
      card,
      buttons,
      { kind: "question", title: "Question", choices: [], questions },
      options.length > 0,
    );
  }

  function offered(
    card: Element,
    buttons: Map<string, HTMLElement>,
    approval: Omit<Approval, "id">,
    canAnswer: boolean,
  ) {
    const says = JSON.stringify(approval);
    const known = seen.get(card);
    const id = known?.says === says ? known.id : Math.random().toString(36).slice(2);
    seen.set(card, { says, id });
    return { buttons, approval: canAnswer ? { id, ...approval } : null, forget: () => seen.delete(card) };
  }

  const innermost = (cards: HTMLElement[]) => cards.filter((card, n) => !card.contains(cards[n + 1] ?? null));
  return (panel: HTMLElement) => [
    ...innermost(layout.shown(panel, "approval")).flatMap(approvalIn),
    ...innermost(layout.shown(panel, "question")).flatMap(questionIn),
  ];
}

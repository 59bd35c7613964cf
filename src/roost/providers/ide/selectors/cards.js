import { isEnabled, outermost } from "./layout.js";

/** The approvals and questions of a panel. A card's id holds only while that very card says the same. */
export function createCards(profile, layout) {
  const seen = new WeakMap();
  const effectOf = (label) =>
    ["allow", "allow_always", "deny"].find((effect) => profile[effect].includes(label));

  /** By its whole label. Two buttons with one label cannot be told apart, so neither counts. */
  function buttonsIn(card, key) {
    const found = outermost(layout.shown(card, key)).filter(isEnabled);
    const labels = found.map(layout.labelOf);
    const isAlone = (label) => label && labels.indexOf(label) === labels.lastIndexOf(label);
    return {
      labels,
      buttons: new Map(found.map((button, n) => [labels[n], button]).filter(([label]) => isAlone(label))),
    };
  }

  function approvalIn(card) {
    const { labels, buttons } = buttonsIn(card, "button");
    if (!labels.some(effectOf)) return [];
    const choices = [...buttons.keys()]
      .filter(effectOf)
      .map((label) => ({ id: label, label, effect: effectOf(label) }));
    const text = layout.all(card, "approval_text").map(layout.plain).join("\n") || layout.plain(card);
    return offered(card, buttons, { kind: "tool", title: "Approval", choices, text }, choices.length);
  }

  function questionIn(card) {
    const { buttons } = buttonsIn(card, "option");
    const options = [...buttons.keys()].map((label) => ({ label }));
    const questions = [
      { text: layout.plain(layout.all(card, "question_text")[0] ?? card), options, free_text: false },
    ];
    return offered(
      card,
      buttons,
      { kind: "question", title: "Question", choices: [], questions },
      options.length,
    );
  }

  function offered(card, buttons, approval, canAnswer) {
    const says = JSON.stringify(approval);
    if (seen.get(card)?.says !== says) seen.set(card, { says, id: Math.random().toString(36).slice(2) });
    const { id } = seen.get(card);
    return { buttons, approval: canAnswer ? { id, ...approval } : null, forget: () => seen.delete(card) };
  }

  const innermost = (cards) => cards.filter((card, n) => !card.contains(cards[n + 1] ?? null));
  return (panel) => [
    ...innermost(layout.shown(panel, "approval")).flatMap(approvalIn),
    ...innermost(layout.shown(panel, "question")).flatMap(questionIn),
  ];
}

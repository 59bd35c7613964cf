import { createChanges, refuse } from "../changes";
import { followFrame } from "../frame";
import { soon } from "../paste";
import type { Answer } from "../reports";
import { createCards } from "./cards";
import { createLayout, isEnabled, type Message } from "./layout";
import type { Key, Profile, Selectors } from "./profile";
import { compact, draftIn, insert, pressEnter } from "./typing";

const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true };

export function main(given: Profile, selectors: Selectors, inWebview: boolean) {
  if (inWebview && !document.getElementById("active-frame")) return null;
  const keys = Object.keys(selectors) as Key[];
  const broken = keys.find((key) => !isSelector(selectors[key] ?? ""));
  const profile: Profile = broken ? {} : given;
  const layout = createLayout(profile);
  const texts = new WeakMap<Node, { serial: number; text: string }>();
  let sent = new Set<number>();
  let serial = 0;
  let stops = 0;
  let panels: HTMLElement[] = [];
  let page = document;

  const observer = new MutationObserver((records) => {
    for (const { target } of records)
      for (let node: Node | null = target; node; node = node.parentNode) texts.delete(node);
    const touches = (panel: Element) => records.some(({ target }) => panel.contains(target));
    const now = layout.panels(page);
    if (now.length !== panels.length || now.some((panel, n) => panel !== panels[n] || touches(panel)))
      changes.note();
  });
  const changes = createChanges(() => {
    unfollow?.();
    unwatch();
  });
  const cardsIn = createCards(profile, layout);
  const stopped = new WeakMap<Element, number>();

  function onEvent(event: Event) {
    const [type, target] = [event.type, event.target as Node];
    const panel = panels.find((each) => each.contains(target));
    if (panel && type === "input") changes.note(); // a text area's value is no mutation
    if (panel && type === "click" && layout.all(panel, "stop").some((stop) => stop.contains(target))) {
      stopped.set(panel, ++stops);
    }
  }
  function unwatch() {
    observer.disconnect();
    for (const type of ["click", "input"]) page.removeEventListener(type, onEvent, true);
  }
  function watch(window: Window): undefined {
    unwatch();
    page = window.document;
    observer.observe(page, EVERYTHING);
    for (const type of ["click", "input"]) page.addEventListener(type, onEvent, true);
    changes.note();
  }
  const unfollow = inWebview ? followFrame(watch) : watch(window);

  function textOf(message: Message) {
    const known = texts.get(message.element) ?? { serial: ++serial, text: layout.textOf(message) };
    texts.set(message.element, known);
    return known;
  }

  /** The panel as it is at this instant. `mark` changes when it shows another chat. */
  function look(panel: HTMLElement) {
    const has = (key: Key) => layout.shown(panel, key).length > 0;
    const messages = layout.messages(panel);
    const cards = cardsIn(panel);
    const input = layout.only(panel, "input");
    const box = layout.all(panel, "draft")[0] ?? input;
    const id = layout.all(panel, "chat_id")[0]?.getAttribute(profile.chat_id_attribute ?? "id") ?? null;
    const prompt = messages.findLast(({ kind }) => kind === "user");
    const waits = cards.length || has("dialog");
    const works = has("working") || has("stop");
    let missing = !input && !waits ? "input" : null;
    if (
      !messages.length &&
      !works &&
      !cards.length &&
      layout.all(panel, "row").some((row) => row.textContent.trim())
    )
      missing = "user";
    const state = waits ? "blocked" : works ? "working" : has("idle") ? "idle" : "unknown";
    const mark = JSON.stringify([id, prompt && textOf(prompt).text.slice(0, 200)]);
    return { messages, cards, input, id, mark, missing, state, draft: box ? draftIn(box, layout) : "" };
  }

  function describe(panel: HTMLElement, known: Set<number>) {
    const { messages, cards, input, draft, ...facts } = look(panel);
    return {
      ...facts,
      has_draft: !!compact(draft),
      stops: stopped.get(panel) ?? 0,
      title: layout.plain(layout.near(panel, "title")),
      model: layout.plain(layout.only(panel, "model")),
      approvals: cards.map(({ approval }) => approval).filter(Boolean),
      messages: messages.map((message) => {
        const { serial, text } = textOf(message);
        sent.add(serial);
        return { kind: message.kind, row: message.row, serial, text: known.has(serial) ? null : text };
      }),
    };
  }

  function current(key: string) {
    const panel = layout.panels(page)[Number(key)];
    const now = panel && look(panel);
    return panel && now && !now.missing ? { panel, ...now } : null;
  }

  return {
    wait: changes.wait,
    leave: changes.close,
    broken: () => broken,

    /** A text is sent once; after that its serial number stands for it. */
    read() {
      changes.taken();
      const known = sent;
      [sent, panels] = [new Set(), layout.panels(page)];
      return panels.map((panel) => describe(panel, known));
    },

    /** For each key, how many elements match. With no panel, in the whole page. */
    count() {
      const roots: (HTMLElement | Document)[] = layout.panels(page).length ? layout.panels(page) : [page];
      const count = (key: Key) =>
        roots.flatMap((root) => (key === "title" ? (layout.near(root, key) ?? []) : layout.all(root, key)));
      return Object.fromEntries(
        keys.filter((key) => key !== "ignore").map((key) => [key, count(key).length]),
      );
    },

    async send(key: string, { text, mark }: { text: string; mark: string }) {
      const before = current(key);
      if (!before?.input || before.state !== "idle" || before.mark !== mark)
        return refuse("The chat has changed.");
      if (compact(before.draft)) return refuse("There is a draft in its input box. Send or clear it there.");
      const { input, id } = before;
      await insert(input, text, { needsFocus: profile.paste_needs_focus });

      // An editor that draws only some lines shows a part of the text.
      const isOurs = (draft: string) =>
        profile.draft ? draft && compact(text).includes(draft) : draft === compact(text);
      function submitter() {
        const now = current(key);
        const isSame = now?.input === input && now.id === id; // the last prompt may leave the view
        if (!isSame || now.state !== "idle" || !isOurs(compact(now.draft))) return null;
        const button = layout.only(now.panel, "send");
        if (profile.send) return button && isEnabled(button) ? () => button.click() : null;
        return () => pressEnter(input);
      }
      await soon(submitter);
      const submit = submitter();
      submit?.();
      return { submitted: !!submit };
    },

    async answer(key: string, { approval, choice, answers }: Answer) {
      const find = () => current(key)?.cards.find((each) => each.approval?.id === approval);
      const card = find();
      const button = card?.buttons.get(choice ?? answers?.[0]?.[0] ?? "");
      if (!card || !button) return refuse("The agent no longer waits for that.");
      button.click();
      const isTaken = await soon(() => !find());
      card.forget(); // the page may use it again for the same command
      changes.note();
      return isTaken ? null : refuse("The card is still there after the click. Look in the remote view.");
    },

    interrupt(key: string) {
      const now = current(key);
      const button = now && layout.only(now.panel, "stop");
      return button ? button.click() : refuse("Its stop button is not there. Look in the remote view.");
    },
  };
}

function isSelector(text: string) {
  try {
    document.createDocumentFragment().querySelector(text);
    return true;
  } catch {
    return false;
  }
}

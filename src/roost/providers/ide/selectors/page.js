import { soon } from "../../../cdp/paste.js";
import { createChanges, refuse } from "../changes.js";
import { followFrame } from "../frame.js";
import { createCards } from "./cards.js";
import { createLayout, isEnabled } from "./layout.js";
import { compact, draftIn, insert, pressEnter } from "./typing.js";

const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true };

export function main(given, selectors, inWebview) {
  if (inWebview && !document.getElementById("active-frame")) return null;
  const broken = Object.keys(selectors).find((key) => !isSelector(selectors[key]));
  const profile = broken ? {} : given;
  const layout = createLayout(profile);
  const texts = new WeakMap();
  let sent = new Set();
  let serial = 0;
  let stops = 0;
  let panels = [];
  let page;

  const observer = new MutationObserver((records) => {
    for (const { target } of records)
      for (let node = target; node; node = node.parentNode) texts.delete(node);
    const touches = (panel) => records.some(({ target }) => panel.contains(target));
    const now = layout.panels(page);
    if (now.length !== panels.length || now.some((panel, n) => panel !== panels[n] || touches(panel)))
      changes.note();
  });
  const changes = createChanges(() => {
    unfollow?.();
    unwatch();
  });
  const cardsIn = createCards(profile, layout);
  const stopped = new WeakMap();

  function onEvent({ type, target }) {
    const panel = panels.find((each) => each.contains(target));
    if (panel && type === "input") changes.note(); // a text area's value is no mutation
    if (panel && type === "click" && layout.all(panel, "stop").some((stop) => stop.contains(target))) {
      stopped.set(panel, ++stops);
    }
  }
  function unwatch() {
    observer.disconnect();
    for (const type of ["click", "input"]) page?.removeEventListener(type, onEvent, true);
  }
  function watch(window) {
    unwatch();
    page = window.document;
    observer.observe(page, EVERYTHING);
    for (const type of ["click", "input"]) page.addEventListener(type, onEvent, true);
    changes.note();
  }
  const unfollow = inWebview ? followFrame(watch) : watch(window);

  function textOf(message) {
    const { element } = message;
    if (!texts.has(element)) texts.set(element, { serial: ++serial, text: layout.textOf(message) });
    return texts.get(element);
  }

  /** The panel as it is at this instant. `mark` changes when it shows another chat. */
  function look(panel) {
    const has = (key) => layout.shown(panel, key).length > 0;
    const messages = layout.messages(panel);
    const cards = cardsIn(panel);
    const input = layout.only(panel, "input");
    const box = layout.all(panel, "draft")[0] ?? input;
    const id = layout.all(panel, "chat_id")[0]?.getAttribute(profile.chat_id_attribute) ?? null;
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

  function describe(panel, known) {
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

  function current(key) {
    const panel = layout.panels(page)[Number(key)];
    const now = panel && look(panel);
    return now && !now.missing ? { panel, ...now } : null;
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
      const roots = layout.panels(page).length ? layout.panels(page) : [page];
      const count = (key) =>
        roots.flatMap((root) => (key === "title" ? (layout.near(root, key) ?? []) : layout.all(root, key)));
      const keys = Object.keys(selectors).filter((key) => key !== "ignore");
      return Object.fromEntries(keys.map((key) => [key, count(key).length]));
    },

    async send(key, { text, mark }) {
      const before = current(key);
      if (before?.state !== "idle" || before.mark !== mark) return refuse("The chat has changed.");
      if (compact(before.draft)) return refuse("There is a draft in its input box. Send or clear it there.");
      await insert(before.input, text, { needsFocus: profile.paste_needs_focus });

      // An editor that draws only some lines shows a part of the text.
      const isOurs = (draft) =>
        profile.draft ? draft && compact(text).includes(draft) : draft === compact(text);
      function submitter() {
        const now = current(key);
        const isSame = now?.input === before.input && now.id === before.id; // the last prompt may leave the view
        if (!isSame || now.state !== "idle" || !isOurs(compact(now.draft))) return null;
        const button = layout.only(now.panel, "send");
        if (profile.send) return button && isEnabled(button) ? () => button.click() : null;
        return () => pressEnter(now.input);
      }
      await soon(submitter);
      const submit = submitter();
      submit?.();
      return { submitted: !!submit };
    },

    async answer(key, { approval, choice, answers }) {
      const find = () => current(key)?.cards.find((each) => each.approval?.id === approval);
      const card = find();
      const button = card?.buttons.get(choice ?? answers[0][0]);
      if (!button) return refuse("The agent no longer waits for that.");
      button.click();
      const isTaken = await soon(() => !find());
      card.forget(); // the page may use it again for the same command
      changes.note();
      return isTaken ? null : refuse("The card is still there after the click. Look in the remote view.");
    },

    interrupt(key) {
      const now = current(key);
      const button = now && layout.only(now.panel, "stop");
      return button ? button.click() : refuse("Its stop button is not there. Look in the remote view.");
    },
  };
}

function isSelector(text) {
  try {
    document.createDocumentFragment().querySelector(text);
    return true;
  } catch {
    return false;
  }
}

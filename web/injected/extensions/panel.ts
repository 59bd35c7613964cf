import { createChanges, refuse } from "../changes";
import { followFrame } from "../frame";
import { clineDialect } from "./cline";
import { rooDialect } from "./roo";
import { type Details, Task, type Verb } from "./task";

declare function __vscode_post_message__(channel: string, data: object): void;

/** A hidden one serves to measure text. */
const INPUT = "textarea:not([aria-hidden])";

/** Runs in the webview's host page. Only what `task` has picked from the extension's state leaves it. */
export function main(provider: "roo" | "cline") {
  if (!document.getElementById("active-frame")) return null;
  const dialect = { roo: rooDialect, cline: clineDialect }[provider];
  let task = new Task();
  let frame: Window | undefined;
  let shownAt = 0;
  let sent: Task["messages"] = [];

  function tell(what: Verb, details: Details = {}) {
    for (const message of [dialect[what](details, task)].flat()) {
      __vscode_post_message__("onmessage", { message });
    }
  }
  function hear({ data }: MessageEvent) {
    if (data && dialect.hear(task, data)) changes.note();
  }
  const changes = createChanges(() => {
    unfollow();
    frame?.removeEventListener("message", hear);
  });
  const unfollow = followFrame((window) => {
    [frame, task, shownAt] = [window, new Task(), window.performance.timeOrigin];
    frame.addEventListener("message", hear);
    tell("hello");
  });

  return {
    wait: changes.wait,
    leave: changes.close,

    /** The messages from the first one that has changed. */
    read() {
      changes.taken();
      const { messages } = task;
      let first = 0;
      while (first < messages.length && messages[first] === sent[first]) first++;
      sent = [...messages];
      const age = (Date.now() - shownAt) / 1000;
      return {
        ...task.facts,
        age,
        stamp: task.stamp(),
        first,
        messages: messages.slice(first).map(task.safe),
      };
    },

    past: () =>
      task.past
        .map(task.safe)
        .map(({ id, text, ts }) => ({ native_id: id, title: text, active_at: ts / 1000 })),

    /** An answer names no question, so it goes only to a task that still stands as Roost last read it. */
    tell(_: string, { what, stamp, ...details }: Details & { what: Verb; stamp?: string }) {
      if (stamp && (task.switching || stamp !== task.stamp())) return refuse("The agent has moved on.");
      if (
        dialect.erasesDraft.includes(what) &&
        frame?.document.querySelector<HTMLTextAreaElement>(INPUT)?.value.trim()
      ) {
        return refuse("There is a draft in the extension's input box. Send or clear it there.");
      }
      tell(what, details);
    },
  };
}

/** The daemon decides what is news. Of all this browser's tabs, one then sounds it and one shows it. */
import { api } from "../api/client";
import type { Schema } from "../api/types";
import { go } from "../app/location";
import { onEvent } from "../state/events";
import { useStore } from "../state/store";
import { unlessRefused } from "../typed/TypedStore";
import { canNotify, isOn, worker } from "./browser";
import { chime } from "./chime";

type Notice = Schema<"Notification">;

const CLAIMED = "roost.announced";
const MOST_CLAIMED = 100;
const LOCK_MS = 10_000;

export function startAnnouncing(): void {
  onEvent((event) => event.type === "notification" && announce(event.notification));
  if (!canNotify) return;
  navigator.serviceWorker.onmessage = ({ data }) => go(data.open);
  if (isOn()) worker().catch(() => {}); // takes up a newer one; the next notification tries again
}

function announce(notice: Notice): void {
  // A browser lets only a tab that was used make a sound.
  if (useStore.getState().workspace.settings.sound && (navigator.userActivation?.hasBeenActive ?? true)) {
    inOneTab(`sound ${notice.id}`, chime); // untranslated
  }
  if (isOn()) inOneTab(`show ${notice.id}`, () => show(notice)); // untranslated
}

async function show(notice: Notice): Promise<void> {
  const channels = await api.get("notifications").catch(() => undefined);
  if (channels?.push && !channels.push_problem) return;
  (await worker()).active?.postMessage(notice);
}

/**
 * Runs something in only one of the browser's tabs. A lock covers the moment that storage takes to reach the
 * others.
 */
function inOneTab(key: string, run: () => Promise<void>): void {
  function claim() {
    const claimed: string[] = JSON.parse(unlessRefused(() => localStorage.getItem(CLAIMED)) ?? "[]");
    if (claimed.includes(key)) return;
    unlessRefused(() =>
      localStorage.setItem(CLAIMED, JSON.stringify([...claimed, key].slice(-MOST_CLAIMED))),
    );
    run().catch(console.warn); // the inbox still has it
  }
  if (!navigator.locks) {
    setTimeout(claim, Math.random() * 500); // plain HTTP has no locks
    return;
  }
  navigator.locks.request(`${CLAIMED} ${key}`, { ifAvailable: true }, async (lock) => {
    if (!lock) return;
    claim();
    await new Promise((resolve) => setTimeout(resolve, LOCK_MS));
  });
}

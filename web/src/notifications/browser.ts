/** This browser's own choices: notifications while a page is open, and push for when none is. */
import { t } from "@lingui/core/macro";
import { api } from "../api/client";
import type { Schema } from "../api/types";
import { unlessRefused } from "../typed/TypedStore";

const WANTED = "roost.notifications";

/** Browsers offer these only over HTTPS or on localhost, and iOS only to an installed app. */
// untranslated
export const canNotify = "serviceWorker" in navigator && "Notification" in window;
export const canPush = canNotify && "PushManager" in window;

export const isOn = () =>
  canNotify && Notification.permission === "granted" && !!unlessRefused(() => localStorage.getItem(WANTED));

export async function worker(): Promise<ServiceWorkerRegistration> {
  await navigator.serviceWorker.register(new URL("sw.js", document.baseURI)).catch((error) => {
    if (error.name !== "SecurityError") throw error;
    throw new Error(
      t`This browser shows no notifications from an address whose certificate it does not trust. Use the webhook instead.`,
    );
  });
  return navigator.serviceWorker.ready;
}

export async function turnOn(): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error(t`This browser blocks notifications from Roost. Allow them in its site settings.`);
  }
  await worker();
  localStorage.setItem(WANTED, "on");
}

export async function turnOff(): Promise<void> {
  if (canPush) await unsubscribe();
  localStorage.removeItem(WANTED);
}

export async function subscribe(): Promise<void> {
  await turnOn();
  const { key } = await api.get("notifications/push/key");
  const { pushManager } = await worker();
  await (await pushManager.getSubscription())?.unsubscribe(); // it may be for an earlier key
  const subscription = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: key })
    .catch((error) => {
      throw new Error(
        t`This browser's push service refused (${{ reason: error.message }}). Use the webhook instead.`,
      );
    });
  await api.post("notifications/push", { body: subscription.toJSON() as Schema<"PushSubscription"> });
}

export async function unsubscribe(): Promise<void> {
  await api.delete("notifications/push");
  await (await (await worker()).pushManager.getSubscription())?.unsubscribe();
}

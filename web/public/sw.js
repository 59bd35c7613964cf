// Shows pushed notifications, opens the session of one that is clicked, and passes on Allow and Deny.

const ANSWER_MS = 20_000;

addEventListener("install", () => self.skipWaiting());
addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
addEventListener("push", (event) => event.waitUntil(show(event.data.json())));
addEventListener("message", (event) => event.waitUntil(show(event.data))); // from an open page

addEventListener("notificationclick", (event) => {
  event.notification.close();
  const { action, notification } = event;
  event.waitUntil(action ? answer(notification, action) : openPage(notification.data.page));
});

async function show({ id, title, text, session, buttons, sentences }) {
  const templates = await storedTemplates().catch(() => ({}));
  const page = session ? `s/${encodeURIComponent(session)}` : "settings";
  return self.registration.showNotification(translated(title, sentences?.title, templates), {
    body: buttons ? text : translated(text, sentences?.text, templates), // a command shows as it is
    tag: id,
    icon: "icon-192.png",
    actions: (buttons?.choices ?? []).map(({ effect, label, sentences }) => ({
      action: effect,
      title: translated(label, sentences?.label, templates),
    })),
    data: { page, session, buttons },
  });
}

/** A tap that answered nothing is told so, in a notification whose click opens the session. */
async function answer({ title, tag, icon, data: { page, session, buttons } }, effect) {
  const response = await fetch(`api/v1/sessions/${encodeURIComponent(session)}/taps`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ seal: buttons.seal, effect }),
    redirect: "error", // to a proxy's own sign-in
    signal: AbortSignal.timeout(ANSWER_MS),
  }).catch(() => undefined);
  if (response?.status === 204) return;
  const refusal = await response?.json().catch(() => undefined);
  const templates = await storedTemplates().catch(() => ({}));
  const prepared = (name) => translated(buttons[name], buttons.sentences?.[name], templates);
  let body = prepared("unconfirmed");
  if (typeof refusal?.error === "string") {
    body = response.status === 401 ? prepared("signed_out") : translated(refusal.error, refusal, templates);
  }
  return self.registration.showNotification(title, { body, tag: `${tag}:tap`, icon, data: { page } });
}

/** The translations that the page left for this device's language. */
async function storedTemplates() {
  const stored = await caches.match(new URL("templates", self.registration.scope));
  return stored ? stored.json() : {};
}

/** As in src/i18n/said.ts. */
function translated(english, sentence, templates) {
  const template = templates[sentence?.code];
  if (typeof template !== "string") return english;
  const text = template
    .replace(/\.$/, "")
    .replace(/{(\w+)}/g, (_, name) =>
      translated(sentence.values[name] ?? "", sentence.sentences?.[name], templates),
    );
  return english.endsWith(".") && !text.endsWith(".") ? `${text}.` : text;
}

async function openPage(page) {
  const { scope } = self.registration;
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const own = windows.filter(({ url }) => `${url}/`.startsWith(scope));
  const chosen = own.find(({ url }) => url === scope + page) ?? own[0];
  if (!chosen) return self.clients.openWindow(scope + page);
  chosen.postMessage({ open: `/${page}` });
  return chosen.focus();
}

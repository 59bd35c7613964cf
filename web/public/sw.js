// Shows pushed notifications, and opens the session of one that is clicked.

addEventListener("install", () => self.skipWaiting());
addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
addEventListener("push", (event) => event.waitUntil(show(event.data.json())));
addEventListener("message", (event) => event.waitUntil(show(event.data))); // from an open page

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openPage(event.notification.data.page));
});

async function show({ id, title, text, session, sentences }) {
  const templates = await storedTemplates().catch(() => ({}));
  const page = session ? `s/${encodeURIComponent(session)}` : "settings";
  return self.registration.showNotification(translated(title, sentences?.title, templates), {
    body: translated(text, sentences?.text, templates),
    tag: id,
    icon: "icon-192.png",
    data: { page },
  });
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
      translated(sentence.values[name] ?? "", sentence.sentences[name], templates),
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

// Shows pushed notifications, and opens the session of one that is clicked. It caches nothing.

addEventListener("install", () => self.skipWaiting());
addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
addEventListener("push", (event) => event.waitUntil(show(event.data.json())));
addEventListener("message", (event) => event.waitUntil(show(event.data))); // from an open page

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openPage(event.notification.data.page));
});

function show({ id, title, text, session }) {
  const page = session ? `s/${encodeURIComponent(session)}` : "settings";
  return self.registration.showNotification(title, {
    body: text,
    tag: id,
    icon: "icon-192.png",
    data: { page },
  });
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

import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/kit.css";
import "./i18n/i18n.css";
import { i18n } from "@lingui/core";
import { I18nProvider } from "@lingui/react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { preloadSessionPage } from "./app/routes";
import { followKeyboard } from "./app/viewport";
import { takeOverEarlierText } from "./composer/upgrade";
import { startLanguage } from "./i18n/language";
import { startAnnouncing } from "./notifications/announce";
import { startSync } from "./sync/connection";
import { prepareFormats } from "./ui/format";
import { keepFocusInRows } from "./ui/rows";
import { dropStrayClicks } from "./ui/steady";

takeOverEarlierText();
startSync();
startAnnouncing();
followKeyboard();
dropStrayClicks();
keepFocusInRows();
preloadSessionPage();
startLanguage().then(() => {
  prepareFormats();
  createRoot(document.getElementById("root") as HTMLElement).render(
    <I18nProvider i18n={i18n}>
      <App />
    </I18nProvider>,
  );
});

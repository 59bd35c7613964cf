import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/kit.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { followKeyboard } from "./app/viewport";
import { takeOverEarlierText } from "./composer/upgrade";
import { startAnnouncing } from "./notifications/announce";
import { startSync } from "./sync/connection";

takeOverEarlierText();
startSync();
startAnnouncing();
followKeyboard();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);

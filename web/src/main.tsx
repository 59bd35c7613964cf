import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/kit.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { followKeyboard } from "./app/viewport";
import { startAnnouncing } from "./notifications/announce";
import { startSync } from "./sync/connection";

startSync();
startAnnouncing();
followKeyboard();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);

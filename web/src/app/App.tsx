import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import "./app.css";
import { useLingui } from "@lingui/react";
import { Compass, WifiOff } from "lucide-react";
import { useEffect, useState } from "react";
import { Route, Router, Switch, useLocation, useRoute } from "wouter";
import { SignIn } from "../auth/SignIn";
import { UnsentBanner } from "../composer/UnsentBanner";
import { useShortcuts } from "../palette/useShortcuts";
import { useStore } from "../state/store";
import { useSync } from "../sync/connection";
import { StorageBanner } from "../sync/StorageBanner";
import { ReconnectButton, SyncBanner } from "../sync/SyncStatus";
import { UnkeptBanner } from "../typed/UnkeptBanner";
import { DialogHost } from "../ui/Dialog";
import { InTurn } from "../ui/InTurn";
import { Loadable } from "../ui/Loadable";
import { Empty } from "../ui/Page";
import { Toasts } from "../ui/toast";
import { BASE } from "./location";
import { routes } from "./routes";
import { Sidebar } from "./Sidebar";
import { usePageTitle } from "./usePageTitle";

export function App() {
  useLingui(); // another language draws everything again, and unmounts nothing
  const signedOut = useStore((state) => state.signedOut);
  const ready = useStore((state) => state.ready);
  if (signedOut) return <SignIn />;
  return <Router base={BASE}>{ready ? <Workspace /> : <Connecting />}</Router>;
}

function Workspace() {
  const [inSession] = useRoute("/s/:id");
  const shown = useShownPath();
  useShortcuts();
  usePageTitle();
  return (
    <div className="app" data-in-session={inSession}>
      <Sidebar />
      <main>
        <SyncBanner />
        <StorageBanner />
        <UnkeptBanner />
        <UnsentBanner />
        <Switch location={shown}>
          {routes.map(({ path, page: Page }) => (
            <Route key={path} path={path}>
              <InTurn key={path}>
                <Loadable>
                  <Page />
                </Loadable>
              </InTurn>
            </Route>
          ))}
          <Route>
            <Empty icon={Compass} title={t`No such page`} text={t`Check the address, or pick a session.`} />
          </Route>
        </Switch>
      </main>
      <DialogHost />
      <Toasts />
    </div>
  );
}

/** The path whose page is shown. A list of every session is taken down in a task of its own, after the click's. */
function useShownPath(): string {
  const [path] = useLocation();
  const [before, setBefore] = useState(path);
  useEffect(() => setBefore(path), [path]);
  return routes.some((route) => route.isLong && route.path === before) ? before : path;
}

function Connecting() {
  const troubled = useSync((sync) => sync.troubled);
  return (
    troubled && (
      <main className="alone">
        <Empty
          icon={WifiOff}
          title={t`Live sync is having trouble`}
          text={
            <Trans>
              Check that <code>roost</code> is running, and that any proxy in front of it passes WebSockets.
            </Trans>
          }
        >
          <ReconnectButton />
        </Empty>
      </main>
    )
  );
}

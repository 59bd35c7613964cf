import type { Session } from "../api/types";
import { go, sessionUrl } from "../app/location";
import { Approvals } from "../approvals/Approvals";
import { titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { InTurn } from "../ui/InTurn";
import { Loadable } from "../ui/Loadable";
import { Header } from "./Header";
import { Notices } from "./Notices";
import { useViewChoice, viewOf } from "./viewChoice";
import { viewComponents } from "./viewComponents";
import { type View, views } from "./views";

const HEADER_LINES = 3;

export function Pane({ session, active, split }: { session: Session; active: boolean; split: boolean }) {
  useViewChoice();
  useStore((state) => state.providers); // with the choice, these decide `viewOf`
  const available = views().filter((view) => view.available(session));
  const view = available.find(({ id }) => id === viewOf(session)) ?? (available[0] as View);
  const Shown = viewComponents[view.id];
  const activate = () => active || go(sessionUrl(session.id), true);
  return (
    <section
      className="pane"
      aria-label={titleOf(session)}
      data-session={session.id}
      data-active={active}
      data-split={split}
      onFocus={activate}
      onPointerDown={activate}
    >
      <InTurn lines={HEADER_LINES}>
        <Header session={session} views={available} view={view} split={split} />
      </InTurn>
      <Loadable key={view.id}>
        <Shown session={session} active={active} />
      </Loadable>
      {view.id !== "chat" && (
        <div className="dock under-view">
          <Approvals session={session} />
          <Notices session={session} view={view.id} />
        </div>
      )}
    </section>
  );
}

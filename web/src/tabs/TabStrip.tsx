import { t } from "@lingui/core/macro";
import "./tabs.css";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { useRoute } from "wouter";
import { useShallow } from "zustand/shallow";
import { nest } from "../state/family";
import { attentionFor, orderedSessions, shownTabs } from "../state/selectors";
import { useStore } from "../state/store";
import { RowInTurn } from "../ui/InTurn";
import { Tab } from "./Tab";

/** The sessions' tabs: down the sidebar on a wide screen, and along the top on a phone. */
export function TabStrip() {
  const current = useRoute("/s/:id")[1]?.id;
  const shown = useStore(useShallow(shownTabs));
  const hidden = useStore(
    useShallow((state) => orderedSessions(state).filter(({ id }) => state.marks[id]?.hidden)),
  );
  const waiting = useStore((state) => hidden.filter(({ id }) => attentionFor(state, id)).length);
  const [open, setOpen] = useState(false);
  return (
    <nav className="tabs layer" aria-label={t`Sessions`}>
      <h2 className="tabs-heading wide-only">
        {t`Sessions`} <span>{shown.length || ""}</span>
      </h2>
      <ul aria-label={t`Tabs`}>
        {nest(shown).map(({ session, level }, place) => (
          <RowInTurn key={session.id} place={place}>
            <Tab session={session} level={level} current={session.id === current} />
          </RowInTurn>
        ))}
      </ul>
      {hidden.length > 0 && (
        <button type="button" className="tabs-heading" aria-expanded={open} onClick={() => setOpen(!open)}>
          {t`Hidden tabs`} <span>{hidden.length}</span>
          <ChevronRight />
          {waiting > 0 && (
            <span className="count">
              {waiting}
              <span className="visually-hidden"> {t`in the inbox`}</span>
            </span>
          )}
        </button>
      )}
      <ul aria-label={t`Hidden tabs`}>
        {hidden
          .filter(({ id }) => open || id === current)
          .map((session) => (
            <Tab key={session.id} session={session} current={session.id === current} />
          ))}
      </ul>
    </nav>
  );
}

import { t } from "@lingui/core/macro";
import "./palette.css";
import { Command as Cmdk } from "cmdk";
import { Check, Dot, Search } from "lucide-react";
import { useState } from "react";
import type { Session } from "../api/types";
import { useGet } from "../api/useGet";
import { go, sessionUrl } from "../app/location";
import { searchFor } from "../history/commands";
import { englishOf } from "../i18n/language";
import { StatusIcon, useStatus } from "../session/status";
import { Whereabouts } from "../session/Whereabouts";
import { agentTitle, orderedSessions, titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { closeDialog, Dialog, openDialog } from "../ui/Dialog";
import { Keys } from "../ui/Keys";
import { currentCommands, type PaletteCommand } from "./commands";
import { contains, names } from "./matching";

const PAST_SESSIONS = 8;

export const openPalette = () => openDialog(<Palette />);

const choose = (run?: () => unknown) => () => {
  closeDialog();
  run?.();
};

function Palette() {
  // Taken once, so that the list does not move under the keyboard.
  const [{ state, groups }] = useState(() => ({ state: useStore.getState(), groups: currentCommands() }));
  const [search, setSearch] = useState("");
  const text = search.trim();
  const { data: named = [] } = useGet(
    "search/sessions",
    text ? { query: { text, limit: PAST_SESSIONS } } : null,
  );
  const past = named.filter((session) => text && session.archived && contains(text, titleOf(session)));
  const sessions = orderedSessions(state).filter((session) =>
    contains(text, titleOf(session), agentTitle(state, session), session.branch, session.cwd),
  );
  // Enter takes the first row. Where the words are a session's name, it opens that and runs nothing.
  const byName = sessions.filter((session) => text && contains(text, titleOf(session)));

  return (
    <Dialog title={t`Command palette`} className="palette" bare>
      <Cmdk label={t`Search sessions and commands`} shouldFilter={false} vimBindings={false} loop>
        <Cmdk.Input placeholder={t`Search sessions and commands…`} value={search} onValueChange={setSearch} />
        <Cmdk.List>
          <Sessions heading={t`Sessions`} sessions={byName} />
          {groups.map(([heading, commands]) => (
            <Commands key={heading} heading={heading} commands={commands} search={text} />
          ))}
          <Sessions
            heading={byName.length ? t`Other sessions` : t`Sessions`}
            sessions={sessions.filter((session) => !byName.includes(session))}
          />
          {text && (
            <Cmdk.Group heading={t`History`}>
              {past.map((session) => (
                <SessionItem key={session.id} session={session} />
              ))}
              {/* Made anew when past sessions arrive, so that it hands its selection on to the first of them. */}
              <Cmdk.Item
                key={past.length}
                className="menu-item"
                value="search"
                onSelect={choose(() => searchFor(search))}
              >
                <Search />
                <span className="grow truncate">{t`Search all conversations for “${text}”`}</span>
              </Cmdk.Item>
            </Cmdk.Group>
          )}
        </Cmdk.List>
      </Cmdk>
    </Dialog>
  );
}

/** The choices of one command. The current one comes first, so that one Enter too many changes nothing. */
function Choices({ title, choices }: { title: string; choices: PaletteCommand[] }) {
  const [search, setSearch] = useState("");
  const ordered = choices.toSorted((a, b) => Number(!!b.checked) - Number(!!a.checked));
  return (
    <Dialog title={title} className="palette" bare>
      <Cmdk label={title} shouldFilter={false} vimBindings={false} loop>
        <Cmdk.Input placeholder={title} value={search} onValueChange={setSearch} />
        <Cmdk.List>
          <Commands heading={t`For this session`} commands={ordered} search={search} />
        </Cmdk.List>
      </Cmdk>
    </Dialog>
  );
}

function Commands({
  heading,
  commands,
  search,
}: {
  heading: string;
  commands: PaletteCommand[];
  search: string;
}) {
  const found = commands.filter(({ title, english }) =>
    [title, english ?? "", ...englishOf(title)].some((each) => names(search, each)),
  );
  return (
    found.length > 0 && (
      <Cmdk.Group heading={heading}>
        {found.map(({ title, icon: Icon = Dot, keys, checked, run, choices }) => (
          <Cmdk.Item
            key={title}
            className="menu-item"
            value={`${heading} ${title}`}
            onSelect={choices ? () => openDialog(<Choices title={title} choices={choices} />) : choose(run)}
          >
            <Icon />
            <span className="grow truncate">{title}</span>
            {checked && <Check />}
            {keys?.[0] && <Keys keys={keys[0]} />}
          </Cmdk.Item>
        ))}
      </Cmdk.Group>
    )
  );
}

function Sessions({ heading, sessions }: { heading: string; sessions: Session[] }) {
  return (
    sessions.length > 0 && (
      <Cmdk.Group heading={heading}>
        {sessions.map((session) => (
          <SessionItem key={session.id} session={session} />
        ))}
      </Cmdk.Group>
    )
  );
}

function SessionItem({ session }: { session: Session }) {
  return (
    <Cmdk.Item className="menu-item" value={session.id} onSelect={choose(() => go(sessionUrl(session.id)))}>
      <StatusIcon status={useStatus(session)} />
      <span className="grow truncate">{titleOf(session)}</span>
      <Whereabouts session={session} />
    </Cmdk.Item>
  );
}

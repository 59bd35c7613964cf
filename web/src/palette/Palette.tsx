import "./palette.css";
import { Command as Cmdk } from "cmdk";
import { Check, Dot, Search } from "lucide-react";
import { useState } from "react";
import { go, sessionUrl } from "../app/location";
import { searchFor } from "../history/commands";
import { StatusIcon, statusOf } from "../session/status";
import { Whereabouts } from "../session/Whereabouts";
import { agentTitle, attentionFor, orderedSessions, titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { closeDialog, Dialog, openDialog } from "../ui/Dialog";
import { Keys } from "../ui/Keys";
import { currentCommands } from "./commands";

export const openPalette = () => openDialog(<Palette />);

function Palette() {
  // Taken once, so that the list does not move under the keyboard.
  const [{ state, groups }] = useState(() => ({ state: useStore.getState(), groups: currentCommands() }));
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const matches = (...texts: (string | null)[]) =>
    words.every((word) => texts.join(" ").toLowerCase().includes(word));
  const choose = (run: () => unknown) => () => {
    closeDialog();
    run();
  };

  const sessions = orderedSessions(state).filter((session) =>
    matches(titleOf(session), agentTitle(state, session), session.branch, session.cwd),
  );
  return (
    <Dialog title="Command palette" className="palette" bare>
      <Cmdk label="Search sessions and commands" shouldFilter={false} vimBindings={false} loop>
        <Cmdk.Input placeholder="Search sessions and commands…" value={search} onValueChange={setSearch} />
        <Cmdk.List>
          {groups.map(([group, all]) => {
            const commands = all.filter(({ title }) => matches(title));
            return (
              commands.length > 0 && (
                <Cmdk.Group key={group} heading={group}>
                  {commands.map(({ title, icon: Icon = Dot, keys, checked, run }) => (
                    <Cmdk.Item
                      key={title}
                      className="menu-item"
                      value={`${group} ${title}`}
                      onSelect={choose(run)}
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
          })}
          {sessions.length > 0 && (
            <Cmdk.Group heading="Sessions">
              {sessions.map((session) => (
                <Cmdk.Item
                  key={session.id}
                  className="menu-item"
                  value={session.id}
                  onSelect={choose(() => go(sessionUrl(session.id)))}
                >
                  <StatusIcon status={statusOf(session, attentionFor(state, session.id))} />
                  <span className="grow truncate">{titleOf(session)}</span>
                  <Whereabouts session={session} />
                </Cmdk.Item>
              ))}
            </Cmdk.Group>
          )}
          {search.trim() && (
            <Cmdk.Group heading="History">
              <Cmdk.Item className="menu-item" value="search" onSelect={choose(() => searchFor(search))}>
                <Search />
                <span className="grow truncate">Search all conversations for “{search.trim()}”</span>
              </Cmdk.Item>
            </Cmdk.Group>
          )}
        </Cmdk.List>
      </Cmdk>
    </Dialog>
  );
}

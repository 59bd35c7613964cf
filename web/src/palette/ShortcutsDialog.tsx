import { Dialog, openDialog } from "../ui/Dialog";
import { Keys } from "../ui/Keys";
import { currentCommands } from "./commands";
import { otherShortcuts } from "./useShortcuts";

const COMPOSER = [
  { title: "Send or queue", keys: ["Enter"] },
  { title: "Send now", keys: ["$mod+Enter"] },
  { title: "New line", keys: ["Shift+Enter"] },
  { title: "Leave the field", keys: ["Esc"] },
];

export const openShortcuts = () => openDialog(<ShortcutsDialog />);

function ShortcutsDialog() {
  const groups: [string, { title: string; keys?: string[] }[]][] = [
    ...currentCommands(),
    ["Palette, lists and cards", otherShortcuts],
    ["Composer", COMPOSER],
  ];
  return (
    <Dialog title="Keyboard shortcuts" className="shortcuts">
      <p className="muted">Single keys work outside text fields.</p>
      <div className="shortcut-groups">
        {groups
          .filter(([, commands]) => commands.some(({ keys }) => keys))
          .map(([group, commands]) => (
            <section key={group}>
              <h3>{group}</h3>
              {commands.map(
                ({ title, keys }) =>
                  keys && (
                    <p key={title} className="row">
                      <span className="grow">{title}</span>
                      {keys.map((each) => (
                        <Keys key={each} keys={each} />
                      ))}
                    </p>
                  ),
              )}
            </section>
          ))}
      </div>
    </Dialog>
  );
}

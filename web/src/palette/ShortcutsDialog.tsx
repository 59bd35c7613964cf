import { Dialog, openDialog } from "../ui/Dialog";
import { Keys } from "../ui/Keys";
import { OTHER_KEYS } from "./otherKeys";

type Groups = [string, { title: string; keys?: string[] }[]][];

const COMPOSER = [
  { title: "Send or queue", keys: ["Enter"] },
  { title: "Send now", keys: ["$mod+Enter"] },
  { title: "New line", keys: ["Shift+Enter"] },
  { title: "Leave the field", keys: ["Esc"] },
];

export const openShortcuts = (commands: Groups) => openDialog(<ShortcutsDialog commands={commands} />);

function ShortcutsDialog({ commands }: { commands: Groups }) {
  const groups: Groups = [
    ...commands,
    ["Palette, lists and cards", Object.values(OTHER_KEYS)],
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

import { t } from "@lingui/core/macro";
import { Fragment } from "react";
import { Dialog, openDialog } from "../ui/Dialog";
import { Keys } from "../ui/Keys";
import { otherKeys } from "./otherKeys";

type Groups = [string, { title: string; keys?: string[] }[]][];

const composerKeys = () => [
  { title: t`Send or queue`, keys: ["Enter"] },
  { title: t`Send now`, keys: ["$mod+Enter"] },
  { title: t`New line`, keys: ["Shift+Enter"] },
  { title: t`Leave the field`, keys: ["Esc"] },
];

export const openShortcuts = (commands: Groups) => openDialog(<ShortcutsDialog commands={commands} />);

function ShortcutsDialog({ commands }: { commands: Groups }) {
  const groups: Groups = [
    ...commands,
    [t`Palette, lists and cards`, Object.values(otherKeys())],
    [t`Composer`, composerKeys()],
  ];
  return (
    <Dialog title={t`Keyboard shortcuts`} className="shortcuts">
      <p className="muted">{t`Single keys work outside text fields.`}</p>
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
                      {keys.map((each, place) => (
                        <Fragment key={each}>
                          {place > 0 && <small className="muted">{t`or`}</small>}
                          <Keys keys={each} />
                        </Fragment>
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

import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { Check, type LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import { Keys } from "./Keys";

/** Something a person can do, from a menu, the palette or the keyboard. */
export interface Command {
  title: string;
  /** The title in English, for the palette, if it is not one plain message of the catalog. */
  english?: string;
  run: () => unknown;
  icon?: LucideIcon;
  /** Shortcuts in tinykeys' notation: `g i`, `$mod+k`. Those without a modifier do not fire in a text field. */
  keys?: string[];
  checked?: boolean;
}

interface Props extends Pick<Dropdown.DropdownMenuProps, "open" | "onOpenChange"> {
  /** The button that opens it. */
  children: ReactElement;
  /** Gives the menu's commands when it opens. */
  commands: () => Command[];
  align?: "start" | "end";
  showKeys?: boolean;
}

export function Menu({ children, commands, align = "end", showKeys = false, ...root }: Props) {
  return (
    <Dropdown.Root modal={false} {...root}>
      <Dropdown.Trigger asChild>{children}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className="floating menu" align={align} sideOffset={4} collisionPadding={8} loop>
          <Items commands={commands} showKeys={showKeys} />
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

function Items({ commands, showKeys }: Pick<Props, "commands" | "showKeys">) {
  return commands().map(({ title, run, icon: Icon, keys, checked }) => (
    <Dropdown.Item
      key={title}
      className="menu-item"
      onSelect={() => run()}
      {...(checked !== undefined && { role: "menuitemradio", "aria-checked": checked })}
    >
      {Icon && <Icon />}
      <span className="grow truncate">{title}</span>
      {checked && <Check />}
      {showKeys && keys?.[0] && <Keys keys={keys[0]} />}
    </Dropdown.Item>
  ));
}

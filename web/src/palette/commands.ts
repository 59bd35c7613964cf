import { t } from "@lingui/core/macro";
import {
  Activity,
  ArrowDown,
  ArrowUp,
  Bookmark,
  CheckCheck,
  Hand,
  Keyboard,
  MessageSquare,
  SlidersHorizontal,
  SquarePen,
} from "lucide-react";
import type { Session } from "../api/types";
import { currentSessionId, go, sessionUrl } from "../app/location";
import { navigation } from "../app/navigation";
import { settingChoices } from "../composer/SettingPickers";
import { markAllRead } from "../inbox/InboxPage";
import { openLauncher } from "../launch/LaunchDialog";
import { launch } from "../launch/launch";
import { sessionCommands } from "../session/commands";
import { chooseView, viewOf } from "../session/viewChoice";
import { views } from "../session/views";
import { editSettings } from "../state/actions";
import { sessionsInNeed, shownTabs } from "../state/selectors";
import { useStore } from "../state/store";
import { moveCommands } from "../tabs/Tab";
import type { Command } from "../ui/Menu";
import { attempt, toast } from "../ui/toast";
import { openShortcuts } from "./ShortcutsDialog";

/** A command of the palette. One with `choices` only opens a list of them, so that no stray word picks one. */
export type PaletteCommand = Omit<Command, "run"> & { run?: Command["run"]; choices?: Command[] };

/**
 * The palette's sections, and with them every shortcut. Each is asked with the session being looked at.
 * None answers an approval, whose card the palette covers.
 */
export function currentCommands(): [group: string, commands: PaletteCommand[]][] {
  const { sessions, workspace } = useStore.getState();
  const session = sessions[currentSessionId() ?? ""];
  return [
    [t`Workspace`, workspaceCommands()],
    [
      t`This session`,
      session ? [...viewCommands(session), ...sessionCommands(session), ...moveCommands(session)] : [],
    ],
    [
      t`Go to`,
      navigation().map(({ path, title, icon, keys }) => ({ title, icon, keys, run: () => go(path) })),
    ],
    [
      t`Presets`,
      workspace.presets.map((preset) => ({
        title: t`Start ${{ name: preset.name }}`,
        english: `Start ${preset.name}`, // untranslated
        icon: Bookmark,
        run: () => attempt(launch(preset)),
      })),
    ],
  ];
}

function workspaceCommands(): Command[] {
  const { show_activity } = useStore.getState().workspace.settings;
  return [
    { title: t`Next session that needs me`, icon: Hand, keys: ["n", "Alt+Shift+ArrowDown"], run: nextInNeed },
    { title: t`New session…`, icon: SquarePen, keys: ["c"], run: () => openLauncher() },
    { title: t`Next tab`, icon: ArrowDown, keys: ["]", "Alt+ArrowDown"], run: () => stepTab(1) },
    { title: t`Previous tab`, icon: ArrowUp, keys: ["[", "Alt+ArrowUp"], run: () => stepTab(-1) },
    { title: t`Mark all read`, icon: CheckCheck, run: markAllRead },
    {
      title: show_activity ? t`Hide activity` : t`Show activity`,
      icon: Activity,
      keys: ["a"],
      run: () => editSettings({ show_activity: !show_activity }),
    },
    {
      title: t`Keyboard shortcuts`,
      icon: Keyboard,
      keys: ["[Shift]+?"],
      run: () => openShortcuts(currentCommands()),
    },
  ];
}

function viewCommands(session: Session): PaletteCommand[] {
  const toggled = viewOf(session) === "terminal" ? "chat" : "terminal";
  const others = views().filter(({ id, available }) => id !== viewOf(session) && available(session));
  return [
    { title: t`Write a message`, icon: MessageSquare, keys: ["i"], run: () => focusComposer(session) },
    ...others.map(({ id, show, icon }) => ({
      title: show,
      icon,
      keys: id === toggled ? ["t", "Control+Backquote"] : undefined,
      run: () => chooseView(session.id, id),
    })),
    ...settingChoices(session).map(({ prompt, choices }) => ({
      title: prompt,
      icon: SlidersHorizontal,
      choices,
    })),
  ];
}

function focusComposer(session: Session): void {
  chooseView(session.id, "chat");
  requestAnimationFrame(() =>
    document.querySelector<HTMLElement>(".pane[data-active=true] .composer textarea")?.focus(),
  );
}

function nextInNeed(): void {
  const waiting = sessionsInNeed(useStore.getState()).map(({ id }) => id);
  const next = waiting[(waiting.indexOf(currentSessionId() ?? "") + 1) % waiting.length];
  if (next && next !== currentSessionId()) go(sessionUrl(next));
  else toast(next ? t`No other session needs you.` : t`Nothing needs you.`);
}

function stepTab(step: number): void {
  const tabs = shownTabs(useStore.getState());
  const place = tabs.findIndex(({ id }) => id === currentSessionId());
  const next = tabs.at(place < 0 ? Math.min(step, 0) : (place + step) % tabs.length);
  if (next) go(sessionUrl(next.id));
}

import { t } from "@lingui/core/macro";
import { Trash2 } from "lucide-react";
import { join } from "shlex";
import type { Preset } from "../api/types";
import { openLauncher } from "../launch/LaunchDialog";
import { editWorkspace } from "../state/actions";
import { shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { Button, IconButton } from "../ui/Button";
import { SettingRow } from "./SettingRow";

function summary({ provider, args, cwd, worktree }: Preset): string {
  const command = join([provider, ...args]);
  const folder = shortPath(useStore.getState(), cwd);
  return worktree ? t`${command} in a worktree of ${folder}` : t`${command} in ${folder}`;
}

export function Presets() {
  const presets = useStore((state) => state.workspace.presets);
  if (!presets.length) {
    return (
      <SettingRow
        title={t`No presets yet`}
        text={t`Save one under “More options” when you start a session.`}
      />
    );
  }
  return presets.map((preset) => (
    <SettingRow key={preset.name} title={preset.name} text={summary(preset)}>
      <Button onClick={() => openLauncher(preset)}>{t`Start…`}</Button>
      <IconButton
        icon={Trash2}
        label={t`Delete ${{ name: preset.name }}`}
        onClick={() => editWorkspace({ presets: presets.filter((other) => other !== preset) })}
      />
    </SettingRow>
  ));
}

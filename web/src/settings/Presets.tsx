import { Trash2 } from "lucide-react";
import { join } from "shlex";
import { openLauncher } from "../launch/LaunchDialog";
import { editWorkspace } from "../state/actions";
import { shortPath } from "../state/selectors";
import { useStore } from "../state/store";
import { Button, IconButton } from "../ui/Button";
import { SettingRow } from "./SettingRow";

export function Presets() {
  const presets = useStore((state) => state.workspace.presets);
  if (!presets.length) {
    return (
      <SettingRow title="No presets yet" text="Save one under “More options” when you start a session." />
    );
  }
  return presets.map((preset) => (
    <SettingRow
      key={preset.name}
      title={preset.name}
      text={`${join([preset.provider, ...preset.args])} in ${preset.worktree ? "a worktree of " : ""}${shortPath(useStore.getState(), preset.cwd)}`}
    >
      <Button onClick={() => openLauncher(preset)}>Start…</Button>
      <IconButton
        icon={Trash2}
        label={`Delete ${preset.name}`}
        onClick={() => editWorkspace({ presets: presets.filter((other) => other !== preset) })}
      />
    </SettingRow>
  ));
}

import { t } from "@lingui/core/macro";
import { LanguageSetting } from "../i18n/LanguageSetting";
import { currentCommands } from "../palette/commands";
import { openShortcuts } from "../palette/ShortcutsDialog";
import { editSettings } from "../state/actions";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { toast } from "../ui/toast";
import { keepHistory } from "./keepHistory";
import { SettingRow } from "./SettingRow";

export function General() {
  const settings = useStore((state) => state.workspace.settings);
  return (
    <>
      <LanguageSetting />
      <SettingRow
        title={t`Show activity`}
        text={t`Thinking and terminal output in chats. Tool calls always show.`}
      >
        <input
          type="checkbox"
          aria-label={t`Show activity`}
          checked={settings.show_activity}
          onChange={(event) => editSettings({ show_activity: event.target.checked })}
        />
      </SettingRow>
      <SettingRow title={t`Long-running turns`} text={t`A turn that takes longer appears in the inbox.`}>
        <NumberSetting
          name="long_running_minutes"
          label={t`Long-running after, in minutes`}
          unit={t`minutes`}
          step="any"
          change={(minutes) => editSettings({ long_running_minutes: minutes })}
        />
      </SettingRow>
      <SettingRow
        title={t`Keep history`}
        text={t`Sessions in history that were last active longer ago are deleted. 0 keeps all.`}
      >
        <NumberSetting
          name="retention_days"
          label={t`Keep history for, in days`}
          unit={t`days`}
          step="1"
          change={keepHistory}
        />
      </SettingRow>
      <SettingRow title={t`Keyboard`} text={t`The palette and shortcuts reach everything.`}>
        <Button onClick={() => openShortcuts(currentCommands())}>{t`Show shortcuts`}</Button>
      </SettingRow>
    </>
  );
}

interface Props {
  name: "long_running_minutes" | "retention_days";
  label: string;
  unit: string;
  step: string;
  /** Changes the setting, and resolves to whether it did. */
  change: (value: number) => Promise<boolean>;
}

function NumberSetting({ name, label, unit, step, change }: Props) {
  const value = useStore((state) => state.workspace.settings[name]);
  async function save(input: HTMLInputElement) {
    if (input.valueAsNumber === value) return;
    if (!input.validity.valid) toast(input.validationMessage, "error");
    else if (await change(input.valueAsNumber)) return;
    input.value = String(value);
  }
  return (
    <span className="number-setting row muted">
      <input
        key={value}
        className="input"
        type="number"
        required
        min={0}
        step={step}
        aria-label={label}
        defaultValue={value}
        onBlur={(event) => save(event.target)}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      />
      {unit}
    </span>
  );
}

import { t } from "@lingui/core/macro";
import { editSettings } from "../state/actions";
import { useStore } from "../state/store";
import { Badge } from "../ui/Badge";
import { SettingRow } from "./SettingRow";

/** The settings for work that goes on while nobody watches. */
export function Unattended() {
  const settings = useStore((state) => state.workspace.settings);
  const machine = useStore((state) => state.machines[state.machine]?.name ?? "");
  return (
    <>
      <SettingRow
        title={t`Continue by itself`}
        text={t`After a usage limit, a server's error or a reboot. It holds for the sessions of this machine, ${machine}; any session's menu can override it.`}
      >
        <input
          type="checkbox"
          aria-label={t`Continue by itself`}
          checked={settings.auto_continue}
          onChange={(event) => editSettings({ auto_continue: event.target.checked })}
        />
      </SettingRow>
      <SettingRow
        title={t`Keep awake`}
        text={t`Keeps this machine, ${machine}, from sleeping while one of its agents works, or a message or a try is due within a day.`}
      >
        <Badge tone="attention">{t`Unverified`}</Badge>
        <input
          type="checkbox"
          aria-label={t`Keep awake`}
          checked={settings.keep_awake}
          onChange={(event) => editSettings({ keep_awake: event.target.checked })}
        />
      </SettingRow>
    </>
  );
}

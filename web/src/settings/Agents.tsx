import { t } from "@lingui/core/macro";
import { said } from "../i18n/said";
import { supportText } from "../session/support";
import { useStore } from "../state/store";
import { Badge } from "../ui/Badge";
import { SettingRow } from "./SettingRow";

export function Agents() {
  return useStore((state) => state.providers).map((provider) => (
    <SettingRow
      key={provider.name}
      title={said(provider, "title")}
      text={
        provider.installed
          ? said(provider, "description")
          : `${t`Not installed.`} ${said(provider, "install_hint")}`
      }
    >
      <Badge tone={provider.support === "verified" ? "neutral" : "attention"} title={supportText(provider)}>
        {provider.support === "verified" ? supportText(provider) : t`Unverified`}
      </Badge>
    </SettingRow>
  ));
}

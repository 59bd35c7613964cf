import { t } from "@lingui/core/macro";
import { SettingRow } from "../settings/SettingRow";
import { chooseLanguage, useLanguage } from "./language";
import { LANGUAGES } from "./languages";

export function LanguageSetting() {
  const { choice, failed } = useLanguage();
  return (
    <SettingRow
      title={t`Language`}
      text={
        failed
          ? t`That language could not be loaded. Reload the page to try again.`
          : t`For this device. What you and your agents write is never translated.`
      }
    >
      <select
        className="input language-setting"
        aria-label={t`Language`}
        value={choice}
        onChange={(event) => chooseLanguage(event.target.value)}
      >
        <option value="">{t`Same as the browser`}</option>
        {Object.entries(LANGUAGES).map(([language, name]) => (
          <option key={language} value={language} lang={language}>
            {name}
          </option>
        ))}
      </select>
    </SettingRow>
  );
}

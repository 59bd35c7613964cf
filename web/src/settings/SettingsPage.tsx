import { t } from "@lingui/core/macro";
import "./settings.css";
import { Page } from "../ui/Page";
import { sections } from "./sections";

export default function SettingsPage() {
  return (
    <Page title={t`Settings`} column>
      {sections().map(({ title, component: Section }, place) => (
        <section key={place} className="settings-section" aria-label={title}>
          <h2>{title}</h2>
          <div className="card">
            <Section />
          </div>
        </section>
      ))}
    </Page>
  );
}

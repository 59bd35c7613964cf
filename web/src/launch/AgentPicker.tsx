import { t } from "@lingui/core/macro";
import { useState } from "react";
import type { ProviderInfo } from "../api/types";
import { said } from "../i18n/said";
import { capabilitiesText, supportText } from "../session/support";
import { Button } from "../ui/Button";

/** An installed agent with a program and a terminal of its own, as against a shell, a protocol or the demo. */
const leads = ({ installed, command, kind }: ProviderInfo) => installed && !!command && kind !== "headless";

/** Agents first, then the generic providers, then those that are not installed. */
export function inOrder(providers: ProviderInfo[]): ProviderInfo[] {
  const rank = (each: ProviderInfo) => (leads(each) ? 0 : each.installed ? 1 : 2);
  return providers.filter(({ launchable }) => launchable).sort((a, b) => rank(a) - rank(b));
}

interface Props {
  providers: ProviderInfo[];
  chosen?: ProviderInfo;
  onChange: (name: string) => void;
}

export function AgentPicker({ providers, chosen, onChange }: Props) {
  const [wantsAll, setWantsAll] = useState(false);
  const [first] = useState(chosen?.name);
  const showsAll = wantsAll || !providers.some(leads);
  const shown = providers.filter((each) => showsAll || leads(each) || each === chosen || each.name === first);
  return (
    <fieldset className="field">
      <legend>{t`Agent`}</legend>
      <div className="agents">
        {shown.map(({ name, title, installed, sentences }) => (
          <label key={name} data-installed={installed}>
            <input
              type="radio"
              name="provider"
              checked={name === chosen?.name}
              onChange={() => onChange(name)}
            />
            {said({ title, sentences }, "title")}
            {!installed && <span className="visually-hidden"> {t`(not installed)`}</span>}
          </label>
        ))}
        {shown.length < providers.length && (
          <Button variant="ghost" onClick={() => setWantsAll(true)}>
            {t`More`}
          </Button>
        )}
      </div>
      {chosen && (showsAll || !leads(chosen) || chosen.support !== "verified") && (
        <>
          <small>{about(chosen)}</small>
          <small>{capabilitiesText(chosen)}</small>
        </>
      )}
    </fieldset>
  );
}

function about(provider: ProviderInfo): string {
  const absence = t`${{ agent: said(provider, "title") }} is not installed.`;
  const missing = `${absence} ${said(provider, "install_hint")}`.trim();
  const what = provider.installed ? said(provider, "description") : missing;
  return [what.replace(/\.$/, ""), supportText(provider)].filter(Boolean).join(" · ");
}

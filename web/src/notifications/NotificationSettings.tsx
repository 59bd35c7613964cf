import { t } from "@lingui/core/macro";
import "./notifications.css";
import { useRef, useState } from "react";
import { api } from "../api/client";
import { useGet } from "../api/useGet";
import { said } from "../i18n/said";
import { SettingRow } from "../settings/SettingRow";
import { editSettings } from "../state/actions";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { VERBATIM } from "../ui/Field";
import { attempt, toast } from "../ui/toast";
import { canNotify, canPush, isOn, subscribe, turnOff, turnOn, unsubscribe } from "./browser";
import { chime } from "./chime";

const unavailable = () => t`This needs HTTPS or localhost. On an iPhone, add Roost to the home screen first.`;

export function NotificationSettings() {
  const { sound, webhook_url } = useStore((state) => state.workspace.settings);
  const [version, setVersion] = useState(0);
  const channels = useGet("notifications", {}, `${version} ${webhook_url}`).data;

  async function change(work: Promise<unknown>): Promise<boolean> {
    const worked = await attempt(work);
    setVersion((last) => last + 1);
    return worked;
  }
  async function test(channel: "push" | "webhook") {
    if (await change(api.post(`notifications/${channel}/test`))) toast(t`The test was sent.`);
  }

  return (
    <>
      <SettingRow title={t`Sound`} text={t`A short chime from an open page.`}>
        <input
          type="checkbox"
          aria-label={t`Sound`}
          checked={sound}
          onChange={({ target: { checked } }) => {
            if (checked) chime();
            editSettings({ sound: checked });
          }}
        />
      </SettingRow>
      <SettingRow
        title={t`Browser notifications`}
        text={canNotify ? t`On this device, while Roost is open.` : unavailable()}
      >
        <input
          type="checkbox"
          aria-label={t`Browser notifications`}
          disabled={!canNotify}
          checked={isOn()}
          onChange={({ target }) => change(target.checked ? turnOn() : turnOff())}
        />
      </SettingRow>
      <SettingRow
        title={t`Push`}
        text={
          <>
            {canPush
              ? t`On this device, also while Roost is closed. Unverified with the browsers' own push services.`
              : unavailable()}
            <Problem text={channels && said(channels, "push_problem")} />
          </>
        }
      >
        {channels?.push && <Button onClick={() => test("push")}>{t`Push a test`}</Button>}
        <input
          type="checkbox"
          aria-label={t`Push`}
          disabled={!canPush}
          checked={!!channels?.push}
          onChange={({ target }) => change(target.checked ? subscribe() : unsubscribe())}
        />
      </SettingRow>
      <SettingRow
        title={t`Webhook`}
        text={
          <>
            {t`Posts each notification, with a line of the agent's text, to an ntfy topic or any address.`}
            <Problem text={channels && said(channels, "webhook_problem")} />
          </>
        }
      >
        <Webhook saved={webhook_url} test={() => test("webhook")} />
      </SettingRow>
    </>
  );
}

function Problem({ text }: { text?: string | null }) {
  return (
    text && (
      <span className="channel-problem error-text">
        {t`The last one failed.`} {text}
      </span>
    )
  );
}

function Webhook({ saved, test }: { saved: string; test: () => Promise<void> }) {
  const [typed, setTyped] = useState<string>();
  const saving = useRef(Promise.resolve(true));
  function save() {
    if (typed === undefined) return;
    saving.current = editSettings({ webhook_url: typed.trim() });
    saving.current.then((worked) => worked && setTyped((now) => (now === typed ? undefined : now)));
  }
  return (
    <div className="webhook row">
      <input
        className="input"
        type="url"
        aria-label={t`Webhook address`}
        placeholder="https://ntfy.sh/a-topic-nobody-can-guess"
        value={typed ?? saved}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={save}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        {...VERBATIM}
      />
      <Button disabled={!(typed ?? saved)} onClick={async () => (await saving.current) && test()}>
        {t`Send a test`}
      </Button>
    </div>
  );
}

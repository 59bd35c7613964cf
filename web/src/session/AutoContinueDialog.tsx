import { t } from "@lingui/core/macro";
import { api } from "../api/client";
import type { Session } from "../api/types";
import { useStore } from "../state/store";
import { FormDialog } from "../ui/Dialog";
import { Checkbox } from "../ui/Field";

/** Overrides, for one session, its machine's setting for continuing unasked. */
export default function AutoContinueDialog({ session }: { session: Session }) {
  const isNear = useStore((state) => state.machine === session.machine);
  const isOn = useStore((state) => state.workspace.settings.auto_continue);
  const choices = {
    default: !isNear ? t`As set on its own machine` : isOn ? t`As in Settings (on)` : t`As in Settings (off)`,
    true: t`On for this session`,
    false: t`Off for this session`,
  };
  function save(form: FormData) {
    const choice = form.get("choice");
    const auto_continue = choice === "default" ? choice : choice === "true";
    return api.patch("sessions/{id}", { path: { id: session.id }, body: { auto_continue } });
  }
  return (
    <FormDialog title={t`Continue by itself`} action={t`Save`} onSubmit={save}>
      <p className="muted">{t`After a usage limit, a server's error or a reboot. An approval always waits for you.`}</p>
      {Object.entries(choices).map(([value, label]) => (
        <Checkbox
          key={value}
          type="radio"
          name="choice"
          value={value}
          label={label}
          defaultChecked={value === String(session.auto_continue ?? "default")}
        />
      ))}
    </FormDialog>
  );
}

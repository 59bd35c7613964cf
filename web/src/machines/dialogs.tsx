import { plural, t } from "@lingui/core/macro";
import { api } from "../api/client";
import type { Machine, Schema } from "../api/types";
import { useStore } from "../state/store";
import { confirm, FormDialog, openDialog } from "../ui/Dialog";
import { Checkbox, Field, VERBATIM } from "../ui/Field";

/** The fields that were filled in. */
function given(form: FormData): Record<string, string> {
  const entries = [...form].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

export function openAddMachine(): void {
  openDialog(
    <FormDialog
      title={t`Add a machine`}
      action={t`Add`}
      onSubmit={(form) => api.post("machines", { body: { target: "", ...given(form) } })}
    >
      <Field
        label={t`SSH target`}
        name="target"
        required
        placeholder="user@host" // untranslated
        hint="Your SSH config and keys apply. Roost must be installed there; it is started if needed."
        {...VERBATIM}
      />
      <Field label={t`Name`} name="name" placeholder={t`Its own name`} />
      <details>
        <summary>{t`More options`}</summary>
        <Field
          label={t`Path of roost there`}
          name="command"
          placeholder={t`Found on its PATH`}
          {...VERBATIM}
        />
      </details>
    </FormDialog>,
  );
}

export function openJoinFleet(earlier?: Schema<"Membership">): void {
  const join = (form: FormData) =>
    api.post("fleet", { body: { url: "", ...given(form), worker: form.has("worker") } });
  openDialog(
    <FormDialog title={t`Join a fleet`} action={t`Join`} onSubmit={join}>
      <Field
        label={t`NATS address`}
        name="url"
        required
        defaultValue={earlier?.url}
        placeholder="tls://user:password@host:4222"
        hint={t`This machine's conversations go to that server, and whoever it admits as a watcher can run commands here.`}
        {...VERBATIM}
      />
      <Field
        label={t`This machine's name in the fleet`}
        name="name"
        defaultValue={earlier?.name}
        placeholder={t`Its own name`}
        {...VERBATIM}
      />
      <details>
        <summary>{t`More options`}</summary>
        <div className="stack">
          <Field label={t`Credentials file`} name="creds" {...VERBATIM} />
          <Field label={t`Certificate authority file`} name="ca" {...VERBATIM} />
          <Field label={t`Client certificate file`} name="cert" {...VERBATIM} />
          <Field label={t`Client key file`} name="key" {...VERBATIM} />
          <Checkbox label={t`Be a worker: watch no other machine`} name="worker" />
        </div>
      </details>
    </FormDialog>,
  );
}

export function openRename(machine: Machine): void {
  openDialog(
    <FormDialog
      title={t`Rename machine`}
      action={t`Rename`}
      onSubmit={(form) =>
        api.patch("machines/{machine}", { path: { machine: machine.id }, body: { name: "", ...given(form) } })
      }
    >
      <Field label={t`Name`} name="name" required defaultValue={machine.name} />
    </FormDialog>,
  );
}

export function confirmRemove(machine: Machine): void {
  const held = heldFor(({ id }) => id === machine.id);
  const consequences = [
    t`Its sessions and transcripts leave this dashboard. Its agents keep running.`,
    machine.link === "nats" && t`It stays away until this machine joins the fleet again.`,
    dropping(held),
  ];
  confirm(t`Remove “${{ name: machine.name }}”?`, consequences.filter(Boolean).join(" "), t`Remove`, () =>
    api.delete("machines/{machine}", { path: { machine: machine.id }, query: { force: held > 0 } }),
  );
}

export function confirmLeave(): void {
  const held = heldFor(({ link }) => link === "nats");
  confirm(
    t`Leave the fleet?`,
    [t`Its machines and their transcripts leave this dashboard. All agents keep running.`, dropping(held)]
      .filter(Boolean)
      .join(" "),
    t`Leave`,
    () => api.delete("fleet", { query: { force: held > 0 } }),
  );
}

function heldFor(isMeant: (machine: Machine) => boolean): number {
  const { queues, sessions, machines } = useStore.getState();
  const meant = new Set(Object.values(machines).flatMap((machine) => (isMeant(machine) ? [machine.id] : [])));
  const messages = Object.values(queues).flat();
  return messages.filter(({ held, session }) => held && meant.has(sessions[session]?.machine ?? "")).length;
}

const dropping = (held: number) =>
  held > 0 &&
  plural({ count: held }, { one: "This drops # waiting message.", other: "This drops # waiting messages." });

import { api } from "../api/client";
import type { Machine, Schema } from "../api/types";
import { useStore } from "../state/store";
import { confirm, FormDialog, openDialog } from "../ui/Dialog";
import { Checkbox, Field, VERBATIM } from "../ui/Field";
import { plural } from "../ui/format";

/** The fields that were filled in. */
function given(form: FormData): Record<string, string> {
  const entries = [...form].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

export function openAddMachine(): void {
  openDialog(
    <FormDialog
      title="Add a machine"
      action="Add"
      onSubmit={(form) => api.post("machines", { body: { target: "", ...given(form) } })}
    >
      <Field
        label="SSH target"
        name="target"
        required
        placeholder="user@host"
        hint="Your SSH config and keys apply. Roost must be installed there; it is started if needed."
        {...VERBATIM}
      />
      <Field label="Name" name="name" placeholder="Its own name" />
      <details>
        <summary>More options</summary>
        <Field label="Path of roost there" name="command" placeholder="Found on its PATH" {...VERBATIM} />
      </details>
    </FormDialog>,
  );
}

export function openJoinFleet(earlier?: Schema<"Membership">): void {
  const join = (form: FormData) =>
    api.post("fleet", { body: { url: "", ...given(form), worker: form.has("worker") } });
  openDialog(
    <FormDialog title="Join a fleet" action="Join" onSubmit={join}>
      <Field
        label="NATS address"
        name="url"
        required
        defaultValue={earlier?.url}
        placeholder="tls://user:password@host:4222"
        hint="This machine's conversations go to that server, and whoever it admits as a watcher can run commands here."
        {...VERBATIM}
      />
      <Field
        label="This machine's name in the fleet"
        name="name"
        defaultValue={earlier?.name}
        placeholder="Its own name"
        {...VERBATIM}
      />
      <details>
        <summary>More options</summary>
        <div className="stack">
          <Field label="Credentials file" name="creds" {...VERBATIM} />
          <Field label="Certificate authority file" name="ca" {...VERBATIM} />
          <Field label="Client certificate file" name="cert" {...VERBATIM} />
          <Field label="Client key file" name="key" {...VERBATIM} />
          <Checkbox label="Be a worker: watch no other machine" name="worker" />
        </div>
      </details>
    </FormDialog>,
  );
}

export function openRename(machine: Machine): void {
  openDialog(
    <FormDialog
      title="Rename machine"
      action="Rename"
      onSubmit={(form) =>
        api.patch("machines/{machine}", { path: { machine: machine.id }, body: { name: "", ...given(form) } })
      }
    >
      <Field label="Name" name="name" required defaultValue={machine.name} />
    </FormDialog>,
  );
}

export function confirmRemove(machine: Machine): void {
  const held = heldFor(({ id }) => id === machine.id);
  const back = machine.link === "nats" ? " It stays away until this machine joins the fleet again." : "";
  confirm(
    `Remove “${machine.name}”?`,
    `Its sessions and transcripts leave this dashboard. Its agents keep running.${back}${dropping(held)}`,
    "Remove",
    () => api.delete("machines/{machine}", { path: { machine: machine.id }, query: { force: held > 0 } }),
  );
}

export function confirmLeave(): void {
  const held = heldFor(({ link }) => link === "nats");
  confirm(
    "Leave the fleet?",
    `Its machines and their transcripts leave this dashboard. All agents keep running.${dropping(held)}`,
    "Leave",
    () => api.delete("fleet", { query: { force: held > 0 } }),
  );
}

function heldFor(isMeant: (machine: Machine) => boolean): number {
  const { queues, sessions, machines } = useStore.getState();
  const meant = new Set(Object.values(machines).flatMap((machine) => (isMeant(machine) ? [machine.id] : [])));
  const messages = Object.values(queues).flat();
  return messages.filter(({ held, session }) => held && meant.has(sessions[session]?.machine ?? "")).length;
}

const dropping = (held: number) => (held ? ` This drops ${plural(held, "waiting message")}.` : "");

import { api } from "../api/client";
import type { Preset, Schema } from "../api/types";
import { go, sessionUrl } from "../app/location";

export async function launch(
  { provider, cwd, args, worktree, setup, machine, model, mode }: Preset,
  more: Partial<Schema<"NewSession">> = {},
): Promise<void> {
  const session = await api.post("sessions", {
    machine,
    body: { provider, cwd, args, worktree, setup: setup || null, model, mode, ...more },
  });
  go(sessionUrl(session.id));
}

import { t } from "@lingui/core/macro";
import type { Capability, ProviderInfo } from "../api/types";
import { formatList } from "../ui/format";

export function supportText({ support, tested_version }: ProviderInfo): string {
  if (support === "unverified") return t`Unverified: built from its documentation`;
  return tested_version ? t`Verified with ${{ version: tested_version }}` : t`Verified`;
}

const capabilityNames = (): Record<Capability, string> => ({
  send: t`queue`,
  send_now: t`send now`,
  approve: t`approvals`,
  interrupt: t`interrupt`,
  models: t`models`,
  modes: t`modes`,
  resume: t`resume`,
  fork: t`fork`,
  terminal: t`terminal`,
  screen: t`screen`,
  remote_view: t`remote view`,
  chats: t`other chats`,
  stop: t`stop`,
  commands: t`commands`,
  images: t`images`,
  context: t`context meter`,
  todos: t`to-do list`,
  dialogs: t`dialogs as cards`,
  rewind: t`edit and retry`,
  fork_at: t`fork from a message`,
});

export function capabilitiesText({ capabilities }: ProviderInfo): string {
  const names = Object.entries(capabilityNames()).filter(([id]) => capabilities.includes(id as Capability));
  return t`Supports ${{ features: formatList(names.map(([, name]) => name)) }}`;
}

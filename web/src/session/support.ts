import type { Capability, ProviderInfo } from "../api/types";

export function supportText({ support, tested_version }: ProviderInfo): string {
  if (support === "unverified") return "Unverified: built from its documentation";
  return tested_version ? `Verified with ${tested_version}` : "Verified";
}

const CAPABILITY_NAMES: Record<Capability, string> = {
  send: "queue",
  send_now: "send now",
  approve: "approvals",
  interrupt: "interrupt",
  models: "models",
  modes: "modes",
  resume: "resume",
  fork: "fork",
  terminal: "terminal",
  screen: "screen",
  remote_view: "remote view",
  chats: "other chats",
  stop: "stop",
};

export function capabilitiesText({ capabilities }: ProviderInfo): string {
  const names = Object.entries(CAPABILITY_NAMES).filter(([id]) => capabilities.includes(id as Capability));
  return `Supports ${names.map(([, name]) => name).join(", ")}`;
}

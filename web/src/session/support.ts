import type { ProviderInfo } from "../api/types";

export function supportText({ support, tested_version }: ProviderInfo): string {
  if (support === "unverified") return "Unverified: built from its documentation";
  return tested_version ? `Verified with ${tested_version}` : "Verified";
}

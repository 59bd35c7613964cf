import { t } from "@lingui/core/macro";
import { Columns3 } from "lucide-react";
import type { Session } from "../api/types";
import { go } from "../app/location";
import { IconButton } from "../ui/Button";

export const compareUrl = (id: string) => `/compare/${encodeURIComponent(id)}`;

export function CompareLink({ session }: { session: Session }) {
  return (
    session.compared.length > 1 && (
      <IconButton icon={Columns3} label={t`Compare the results`} onClick={() => go(compareUrl(session.id))} />
    )
  );
}

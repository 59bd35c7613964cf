import { t } from "@lingui/core/macro";
import { ANSWER_KEYS } from "../approvals/answering";

/** The keys of the shortcuts that are no command. */
export const otherKeys = () => ({
  palette: { title: t`Command palette`, keys: ["$mod+k", "[Shift]+/"] },
  next: { title: t`Next row`, keys: ["j"] },
  previous: { title: t`Previous row`, keys: ["k"] },
  select: { title: t`Select the row`, keys: ["x"] },
  read: { title: t`Mark the row read`, keys: ["e"] },
  allow: { title: t`Allow what is asked`, keys: [ANSWER_KEYS.allow] },
  deny: { title: t`Deny it`, keys: [ANSWER_KEYS.deny] },
});

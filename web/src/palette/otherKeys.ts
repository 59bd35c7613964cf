import { ANSWER_KEYS } from "../approvals/answering";

/** The keys of the shortcuts that are no command. */
export const OTHER_KEYS = {
  palette: { title: "Command palette", keys: ["$mod+k", "[Shift]+/"] },
  next: { title: "Next row", keys: ["j"] },
  previous: { title: "Previous row", keys: ["k"] },
  select: { title: "Select the row", keys: ["x"] },
  read: { title: "Mark the row read", keys: ["e"] },
  allow: { title: "Allow what is asked", keys: [ANSWER_KEYS.allow] },
  deny: { title: "Deny it", keys: [ANSWER_KEYS.deny] },
};

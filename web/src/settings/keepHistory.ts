import { plural, t } from "@lingui/core/macro";
import { api } from "../api/client";
import { editSettings } from "../state/actions";
import { useStore } from "../state/store";
import { confirm } from "../ui/Dialog";
import { attempt } from "../ui/toast";

const DAY_SECONDS = 86_400;

/** Sets for how many days history is kept. A shorter time deletes, so for that it only asks. */
export async function keepHistory(days: number): Promise<boolean> {
  const { retention_days: before } = useStore.getState().workspace.settings;
  if (days === 0 || (before > 0 && days >= before)) return editSettings({ retention_days: days });
  await attempt(ask(days));
  return false;
}

async function ask(days: number): Promise<void> {
  const { machine, clockOffset } = useStore.getState();
  const until = Date.now() / 1000 + clockOffset - days * DAY_SECONDS;
  const { total } = await api.get("history", { query: { machine, until, limit: 1 } });
  confirm(
    plural({ count: days }, { one: "Keep history for only # day?", other: "Keep history for only # days?" }),
    total
      ? t`This deletes ${plural({ count: total }, { one: "# conversation", other: "# conversations" })} now, and others as they get that old. Only those with an undelivered message are kept. This cannot be undone.`
      : t`No conversation is that old yet. Each will be deleted when it is, and that cannot be undone.`,
    total
      ? plural({ count: total }, { one: "Delete # conversation", other: "Delete # conversations" })
      : t`Delete when that old`,
    () => api.patch("workspace", { body: { settings: { retention_days: days } } }),
  );
}

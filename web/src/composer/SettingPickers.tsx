import { t } from "@lingui/core/macro";
import { ChevronDown, Clock } from "lucide-react";
import type { Session } from "../api/types";
import { said } from "../i18n/said";
import { editSession } from "../state/actions";
import { can, isLive } from "../state/selectors";
import { Button } from "../ui/Button";
import { type Command, Menu } from "../ui/Menu";

const settingKinds = () =>
  [
    { field: "model", list: "models", title: t`Model`, prompt: t`Model…` },
    { field: "mode", list: "modes", title: t`Mode`, prompt: t`Mode…` },
  ] as const;

/** The models and modes that this session can switch to. */
export function settingChoices(
  session: Session,
): { title: string; prompt: string; current: string; isPending: boolean; choices: Command[] }[] {
  return settingKinds()
    .filter(({ list }) => isLive(session) && can(session, list) && session[list].length)
    .map(({ field, list, title, prompt }) => {
      const pending = session[`pending_${field}`];
      const chosen = pending ?? session[field];
      return {
        title,
        prompt,
        current: labelOf(session[list], chosen) ?? title,
        isPending: !!pending,
        choices: session[list].map((setting) => ({
          title:
            setting.id === pending
              ? t`${{ name: said(setting, "label") }} (pending)`
              : said(setting, "label"),
          english: setting.label,
          checked: setting.id === session[field],
          run: () => editSession(session.id, { [field]: setting.id }),
        })),
      };
    });
}

function labelOf(settings: Session["modes"], chosen: string | null): string | null {
  const setting = settings.find(({ id }) => id === chosen);
  return setting ? said(setting, "label") : chosen;
}

export function SettingPickers({ session }: { session: Session }) {
  return settingChoices(session).map(({ title, current, isPending, choices }) => (
    <Menu key={title} commands={() => choices} align="start">
      <Button
        variant="ghost"
        className="picker"
        data-pending={isPending}
        aria-label={`${title}: ${isPending ? t`${{ name: current }} (pending)` : current}`}
        title={isPending ? t`Pending until the agent can take it` : t`${title}, for this session only`}
      >
        {isPending && <Clock />}
        <span className="truncate">{current}</span>
        <ChevronDown />
      </Button>
    </Menu>
  ));
}

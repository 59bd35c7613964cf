import { t } from "@lingui/core/macro";
import { AppWindow, Plug } from "lucide-react";
import { api } from "../api/client";
import type { Schema } from "../api/types";
import { said } from "../i18n/said";
import { useListing } from "../machines/useListing";
import { SettingRow } from "../settings/SettingRow";
import { shortPath } from "../state/selectors";
import { type State, useStore } from "../state/store";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Field, VERBATIM } from "../ui/Field";
import { formatList } from "../ui/format";
import { attempt } from "../ui/toast";
import { exposure, LaunchIde } from "./LaunchIde";

type Ide = Schema<"Ide">;

export function Ides() {
  const machine = useStore((state) => state.machine);
  const { data: ides, error, refresh } = useListing(machine, "ides");
  const forget = ({ address }: Ide) =>
    attempt(api.delete("ides/{address}", { path: { address } }).then(refresh));
  const add = () =>
    openDialog(
      <FormDialog
        title={t`Add an IDE`}
        action={t`Add`}
        onSubmit={(form) =>
          api.post("ides", { body: { address: String(form.get("address")) } }).then(refresh)
        }
      >
        <Field
          label={t`Debug port`}
          name="address"
          placeholder="127.0.0.1:9222"
          hint={exposure()}
          {...VERBATIM}
        />
      </FormDialog>,
    );
  return (
    <>
      <SettingRow
        title={t`Watch an IDE`}
        text={error ?? t`Its chats become sessions while its debug port is open.`}
      >
        <div className="row wrap">
          <Button icon={AppWindow} onClick={() => openDialog(<LaunchIde onDone={refresh} />)}>
            {t`Launch…`}
          </Button>
          <Button icon={Plug} onClick={add}>
            {t`Add by address…`}
          </Button>
        </div>
      </SettingRow>
      {ides?.map((ide) => (
        <SettingRow
          key={ide.address}
          title={
            <>
              {ide.address}{" "}
              <Badge tone={ide.connected ? "done" : "error"}>
                {ide.connected ? t`Connected` : t`Disconnected`}
              </Badge>
            </>
          }
          text={said(ide, "problem") ?? windowsText(useStore.getState(), ide)}
        >
          {ide.added && <Button onClick={() => forget(ide)}>{t`Forget`}</Button>}
        </SettingRow>
      ))}
    </>
  );
}

function windowsText(state: State, { windows }: Ide): string {
  const title = (provider: string) => state.providers.find(({ name }) => name === provider)?.title;
  const texts = windows.map(
    ({ provider, folder }) =>
      t`${{ title: title(provider) ?? provider }} in ${{ folder: shortPath(state, folder) }}`,
  );
  return formatList(texts) || t`No window is open.`;
}

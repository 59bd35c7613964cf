import { t } from "@lingui/core/macro";
import "../palette/palette.css";
import { Command as Cmdk } from "cmdk";
import { Check, MessageSquare } from "lucide-react";
import { useState } from "react";
import type { Session } from "../api/types";
import { useGet } from "../api/useGet";
import { Age } from "../ui/Age";
import { closeDialog, Dialog } from "../ui/Dialog";
import { openChat } from "./openChat";

export default function PastChats({ session }: { session: Session }) {
  const { data, error } = useGet("sessions/{id}/chats", { path: { id: session.id } });
  const [search, setSearch] = useState("");
  const chats = data?.filter(({ title }) => title.toLowerCase().includes(search.trim().toLowerCase()));
  return (
    <Dialog title={t`Past chats`} className="palette" bare>
      <Cmdk label={t`Search past chats`} shouldFilter={false} vimBindings={false} loop>
        <Cmdk.Input placeholder={t`Search this window's chats…`} value={search} onValueChange={setSearch} />
        <Cmdk.List>
          <Cmdk.Empty>{error ?? (data ? t`The IDE has no such chat.` : t`Asking the IDE…`)}</Cmdk.Empty>
          {chats?.map(({ native_id, title, active_at }) => (
            <Cmdk.Item
              key={native_id}
              className="menu-item"
              value={native_id}
              onSelect={async () => (await openChat(session.id, native_id)) && closeDialog()}
            >
              {native_id === session.native_id ? <Check /> : <MessageSquare />}
              <span className="grow truncate">{title}</span>
              <span className="muted">
                <Age since={active_at} />
              </span>
            </Cmdk.Item>
          ))}
        </Cmdk.List>
      </Cmdk>
    </Dialog>
  );
}

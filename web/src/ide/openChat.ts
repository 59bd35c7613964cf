import { api } from "../api/client";
import { go, sessionUrl } from "../app/location";
import { attempt } from "../ui/toast";

/** Opens a past chat of the session's window, or a new one. The IDE goes on showing what it shows. */
export const openChat = (id: string, native_id: string | null = null) =>
  attempt(
    api
      .post("sessions/{id}/chats", { path: { id }, body: { native_id } })
      .then((opened) => go(sessionUrl(opened.id))),
  );

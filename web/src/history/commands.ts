import { apiUrl } from "../api/client";
import { go } from "../app/location";

export const searchFor = (text: string) => go(`/history?${new URLSearchParams({ q: text })}`);

export function exportSession(id: string): void {
  Object.assign(document.createElement("a"), {
    href: apiUrl("sessions/{id}/export", { path: { id } }),
    download: "",
  }).click();
}

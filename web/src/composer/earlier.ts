import { api } from "../api/client";
import { ownText } from "../chat/ownText";
import { useStore } from "../state/store";

const PAGE_ITEMS = 300;

/** What the user has written to a session, newest first and each text once. It reads only as far as is asked. */
export class EarlierMessages {
  private readonly texts: Set<string>;
  private before?: number;
  private hasMore = true;

  constructor(private readonly session: string) {
    this.texts = new Set(
      useStore
        .getState()
        .queues[session]?.map(({ text }) => text)
        .reverse(),
    );
  }

  async newest(count: number): Promise<string[]> {
    this.texts.delete("");
    while (this.texts.size < count && this.hasMore) {
      const { items, more_before } = await api.get("sessions/{id}/items", {
        path: { id: this.session },
        query: { limit: PAGE_ITEMS, before: this.before },
      });
      [this.before, this.hasMore] = [items[0]?.position, more_before];
      for (const item of items.reverse()) {
        if (item.kind === "user" && !item.parent && ownText(item)) this.texts.add(ownText(item));
      }
    }
    return [...this.texts].slice(0, count);
  }
}

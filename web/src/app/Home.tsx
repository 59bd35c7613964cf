import { InboxPage } from "../inbox/InboxPage";
import { OverviewPage } from "../overview/OverviewPage";
import { usePhone } from "../ui/useMedia";

export const useHomePath = () => (usePhone() ? "/inbox" : "/overview");

export function Home() {
  return usePhone() ? <InboxPage /> : <OverviewPage />;
}

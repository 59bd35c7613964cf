import { t } from "@lingui/core/macro";
import { Search, SquarePen } from "lucide-react";
import { Link, useLocation } from "wouter";
import { said } from "../i18n/said";
import { openLauncher } from "../launch/LaunchDialog";
import { openPalette } from "../palette/Palette";
import { useStore } from "../state/store";
import { TabStrip } from "../tabs/TabStrip";
import { IconButton } from "../ui/Button";
import { InTurn } from "../ui/InTurn";
import { useHomePath } from "./Home";
import { type Destination, navigation } from "./navigation";

export function Sidebar() {
  return (
    <div className="sidebar">
      <InTurn>
        <Top />
      </InTurn>
      <InTurn>
        <TabStrip />
      </InTurn>
      <Jobs />
    </div>
  );
}

function Top() {
  return (
    <>
      <header className="brand row">
        <Link href="/" className="row" aria-label={t`Roost home`}>
          <img src="icon.svg" alt="" width={22} height={22} />
          <strong className="wide-only">Roost</strong>
        </Link>
        <span className="grow wide-only" />
        <IconButton icon={Search} label={t`Search and commands`} onClick={openPalette} />
        <IconButton icon={SquarePen} label={t`New session`} onClick={() => openLauncher()} />
      </header>
      <nav className="pages" aria-label={t`Pages`}>
        {navigation().map((page) => (
          <PageLink key={page.path} {...page} />
        ))}
      </nav>
    </>
  );
}

function PageLink({ path, title, icon: Icon, count }: Destination) {
  const [location] = useLocation();
  const home = useHomePath();
  const waiting = useStore((state) => count?.(state));
  const current = (location === "/" ? home : location).startsWith(path);
  return (
    <Link href={path} aria-current={current ? "page" : undefined}>
      <Icon />
      <span className="grow">{title}</span>
      {!!waiting && <span className="count">{waiting}</span>}
    </Link>
  );
}

function Jobs() {
  const progress = useStore((state) => state.progress);
  return Object.values(progress).map((job) => (
    <label key={job.job} className="job wide-only">
      <span className="truncate">{said(job, "label")}</span>
      <progress value={job.done} max={job.total} />
    </label>
  ));
}

import { t } from "@lingui/core/macro";
import { useLingui } from "@lingui/react";
import { ArrowDown, ArrowUp, BellOff, Columns2, Ellipsis } from "lucide-react";
import { type DragEvent, memo, useEffect, useRef, useState } from "react";
import type { Session } from "../api/types";
import { SessionLink } from "../app/SessionLink";
import { rename, sessionCommands } from "../session/commands";
import { ChildMark } from "../session/Parent";
import { StatusIcon, useStatus } from "../session/status";
import { attentionFor, machineName, titleOf } from "../state/selectors";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { IconButton } from "../ui/Button";
import { baseName } from "../ui/format";
import { type Command, Menu } from "../ui/Menu";
import { revealSoon } from "../ui/reveal";
import { moveTab, neighbour } from "./arrange";

const DRAGGED_TAB = "application/x-roost-tab";

export function moveCommands({ id }: Session): Command[] {
  return [
    { title: t`Move tab up`, icon: ArrowUp, keys: ["Shift+k"], target: neighbour(id, -1) },
    { title: t`Move tab down`, icon: ArrowDown, keys: ["Shift+j"], target: neighbour(id, 1) },
  ].flatMap(({ target, ...command }) => (target ? { ...command, run: () => moveTab(id, target) } : []));
}

/** Where a session works, for its tab: its branch, unless that is the one that every repository has. */
const placeOf = ({ branch, cwd }: Session) =>
  branch && branch !== "main" && branch !== "master" ? branch : baseName(cwd);

interface Props {
  session: Session;
  current: boolean;
  /** How many tabs it stands under. */
  level?: number;
}

export const Tab = memo(({ session, current, level = 0 }: Props) => {
  useLingui(); // `memo` would keep it in the earlier language
  const { id } = session;
  const status = useStatus(session);
  const title = useStore(() => titleOf(session));
  const unread = useStore((state) => !!attentionFor(state, id));
  const muted = useStore((state) => state.marks[id]?.muted);
  const inSplit = useStore((state) => state.workspace.split.includes(id));
  const machine = useStore((state) => machineName(state, session));
  const [menuOpen, setMenuOpen] = useState(false);
  const [dropTarget, setDropTarget] = useState(false);
  const element = useRef<HTMLLIElement>(null);

  useEffect(() => {
    if (current) return revealSoon(() => element.current);
  }, [current]);

  function dragOver(event: DragEvent) {
    if (!event.dataTransfer.types.includes(DRAGGED_TAB)) return;
    event.preventDefault();
    setDropTarget(true);
  }

  function drop(event: DragEvent) {
    event.preventDefault();
    setDropTarget(false);
    moveTab(event.dataTransfer.getData(DRAGGED_TAB), id);
  }

  return (
    <li
      ref={element}
      className="tab"
      data-level={level}
      data-unread={unread}
      data-drop={dropTarget}
      onDragStart={(event) => event.dataTransfer.setData(DRAGGED_TAB, id)}
      onDragOver={dragOver}
      onDragLeave={() => setDropTarget(false)}
      onDrop={drop}
      onContextMenu={(event) => {
        event.preventDefault();
        setMenuOpen(true);
      }}
    >
      {level > 0 && <ChildMark session={session} />}
      <SessionLink
        session={id}
        aria-current={current ? "page" : undefined}
        title={title}
        onDoubleClick={() => rename(session)}
      >
        <StatusIcon status={status} />
        <span className="tab-title truncate">{title}</span>
        <span className="tab-marks">
          {inSplit && <Columns2 role="img" aria-label={t`Side by side`} />}
          {muted && <BellOff role="img" aria-label={t`Muted`} />}
          <Age since={session.state_since} />
        </span>
        <span className="tab-detail truncate">
          <span className="toned" data-tone={status.tone}>
            {status.label}
          </span>
          {[machine, placeOf(session)].map((part) => part && ` · ${part}`)}
        </span>
      </SessionLink>
      <Menu
        commands={() => [...sessionCommands(session), ...moveCommands(session)]}
        open={menuOpen}
        onOpenChange={setMenuOpen}
        align="start"
      >
        <IconButton icon={Ellipsis} label={t`Menu of ${title}`} />
      </Menu>
    </li>
  );
});

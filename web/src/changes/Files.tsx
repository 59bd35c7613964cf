import { t } from "@lingui/core/macro";
import { Check, FileMinus, FilePen, FilePlus, FileSymlink } from "lucide-react";
import { use, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { Stat } from "../ui/Diff";
import { VERBATIM } from "../ui/Field";
import { FileCard } from "./FileCard";
import { ReviewContext } from "./review";
import type { ChangedFile } from "./useChanges";

const ICONS = { added: FilePlus, deleted: FileMinus, renamed: FileSymlink, modified: FilePen };

interface Props {
  session: string;
  files: ChangedFile[];
  showsList: boolean;
  onPick: () => void;
}

/** The list of changed files beside their diffs. Only what is in sight is drawn. */
export function Files({ session, files, showsList, onPick }: Props) {
  const review = use(ReviewContext);
  const cards = useRef<VListHandle>(null);
  const [filter, setFilter] = useState("");
  const [top, setTop] = useState(0);
  const listed = files.filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()));
  function pick(file: ChangedFile) {
    cards.current?.scrollToIndex(files.indexOf(file));
    onPick();
  }
  return (
    <div className="changes-body">
      {showsList && (
        <nav className="file-list" aria-label={t`Changed files`}>
          <input
            className="input"
            type="search"
            aria-label={t`Filter files`}
            placeholder={t`Filter files`}
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
            {...VERBATIM}
          />
          <VList data={listed}>
            {(file) => {
              const viewed = review?.isViewed(file);
              const Icon = viewed ? Check : ICONS[file.status];
              const [, folder, name] = /^(.*\/)?(.+)$/s.exec(file.path) ?? [];
              return (
                <button
                  key={file.path}
                  type="button"
                  className="row"
                  title={file.path}
                  aria-current={file === files[top]}
                  data-viewed={viewed}
                  onClick={() => pick(file)}
                >
                  <Icon />
                  <span className="grow truncate">
                    {name} <span className="muted">{folder}</span>
                  </span>
                  {!file.binary && <Stat added={file.added} removed={file.removed} />}
                </button>
              );
            }}
          </VList>
        </nav>
      )}
      <VList
        ref={cards}
        className="changes-files"
        data={files}
        onScroll={(offset) => setTop(cards.current?.findItemIndex(offset + 1) ?? 0)}
      >
        {(file) => (
          <div key={file.path} className="changes-slot" data-last={file === files.at(-1)}>
            <FileCard session={session} file={file} startsOpen={file.status !== "deleted"} />
          </div>
        )}
      </VList>
    </div>
  );
}

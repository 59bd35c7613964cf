import { t } from "@lingui/core/macro";
import { ImageOff, Paperclip, X } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { apiUrl } from "../api/client";
import type { Attachment } from "../api/types";
import { IconButton } from "../ui/Button";
import { Dialog, openDialog } from "../ui/Dialog";
import { formatBytes } from "../ui/format";

const THUMBNAIL_PX = 400;

interface Props {
  session: string;
  files: Attachment[];
  /** Given the files that are left, when one is removed. Without it, none can be. */
  onChange?: (files: Attachment[]) => void;
}

/** A message's files: a thumbnail for each image, and a chip for any other. */
export function Attached({ session, files, onChange }: Props) {
  if (!files.length) return null;
  return (
    <ul className="attachments row wrap">
      {files.map((file) => (
        <li key={file.path} className="attachment row" data-image={!!file.media_type}>
          {file.media_type ? (
            <Thumbnail session={session} file={file} />
          ) : (
            <>
              <Paperclip />
              <span className="truncate" title={file.path}>
                {file.name}
              </span>
              <span className="muted">{formatBytes(file.size)}</span>
            </>
          )}
          {onChange && (
            <IconButton
              icon={X}
              label={t`Remove ${{ name: file.name }}`}
              onClick={() => onChange(files.filter((other) => other !== file))}
            />
          )}
        </li>
      ))}
    </ul>
  );
}

function Thumbnail({ session, file: { name, path } }: { session: string; file: Attachment }) {
  const [isMissing, setMissing] = useState(false);
  const url = (side?: number) =>
    apiUrl("sessions/{id}/attachments/image", { path: { id: session }, query: { path, side } });
  function enlarge({ currentTarget }: MouseEvent) {
    if (currentTarget.closest(".dialog")) return; // it would take that dialog's place
    setMissing(false);
    openDialog(
      <Dialog title={name} className="picture">
        <img src={url()} alt={name} />
      </Dialog>,
    );
  }
  return (
    <button type="button" className="thumbnail" title={name} aria-label={t`Show ${name}`} onClick={enlarge}>
      {isMissing ? <ImageOff /> : <img src={url(THUMBNAIL_PX)} alt={name} onError={() => setMissing(true)} />}
    </button>
  );
}

import { t } from "@lingui/core/macro";
import copy from "copy-to-clipboard";
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./Button";

/** A button that copies a text. The library also copies on plain HTTP, where browsers have no clipboard API. */
export function CopyButton({ text, label = t`Copy` }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  async function click() {
    setCopied(await copy(text));
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <IconButton
      className="copy"
      icon={copied ? Check : Copy}
      label={copied ? t`Copied` : label}
      onClick={click}
    />
  );
}

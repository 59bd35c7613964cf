import { t } from "@lingui/core/macro";
import { useLingui } from "@lingui/react";
import "./code.css";
import { memo, Suspense } from "react";
import { CopyButton } from "./CopyButton";
import { onDemand } from "./onDemand";

// Plain text is a fine result if the highlighter is gone, as after an update.
const Highlighted = onDemand(
  async () => (await import("./highlight")).prepared(),
  ({ text }) => text,
);

export const Code = memo(({ text, language }: { text: string; language?: string }) => {
  useLingui(); // `memo` would keep it in the earlier language
  return (
    <div className="code">
      <pre>
        <code>
          {language ? (
            <Suspense fallback={text}>
              <Highlighted text={text} language={language} />
            </Suspense>
          ) : (
            text
          )}
        </code>
      </pre>
      <CopyButton text={text} label={t`Copy code`} />
    </div>
  );
});

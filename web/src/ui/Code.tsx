import "./code.css";
import { lazy, memo, Suspense } from "react";
import { CopyButton } from "./CopyButton";

// Plain text is a fine result if the highlighter cannot be fetched.
export const Highlighted = lazy(() =>
  import("./highlight").catch(() => ({ default: ({ text }: { text: string; language: string }) => text })),
);

export const Code = memo(({ text, language }: { text: string; language?: string }) => (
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
    <CopyButton text={text} label="Copy code" />
  </div>
));

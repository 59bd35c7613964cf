/** Markdown on the first screens, which do not wait for its parser. Until that comes, the source shows. */
import "./markdown.css";
import { Suspense } from "react";
import { onDemand } from "./onDemand";

type Props = { text: string };

const Source = ({ text }: Props) => <p className="markdown-source">{text}</p>;

const Markdown = onDemand<Props>(async () => ({ default: (await import("./Markdown")).Markdown }), Source);

const PlainText = onDemand<Props>(
  async () => {
    const { plainText } = await import("./plainText");
    return { default: ({ text }) => plainText(text) };
  },
  ({ text }) => text,
);

export function LateMarkdown({ text }: Props) {
  return (
    <Suspense fallback={<Source text={text} />}>
      <Markdown text={text} />
    </Suspense>
  );
}

export function LatePlainText({ text }: Props) {
  return (
    <Suspense fallback={text}>
      <PlainText text={text} />
    </Suspense>
  );
}

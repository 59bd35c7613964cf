import { t } from "@lingui/core/macro";
import { useLingui } from "@lingui/react";
import "./markdown.css";
import { lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, Fragment, memo, type ReactNode, useRef } from "react";
import { Boundary } from "./Boundary";
import { linesOf, type Parsed, parsed } from "./blocks";
import { Code } from "./Code";
import { InTurn } from "./InTurn";

const RUN_BLOCKS = 8;
const SAMPLES = [
  "a\n\n",
  "# a\n\n```\nb\n```\n",
  "**a** *b* ",
  "_a_ ~~b~~ `c` [d](e) ",
  "- a\n\n| b |\n|---|\n| c |\n\n",
]; // untranslated

/** An agent's text. It becomes elements and never markup, so HTML in it stays text. */
export const Markdown = memo(({ text }: { text: string }) => {
  useLingui(); // `memo` would keep it in the earlier language
  return (
    <div className="markdown">
      <Boundary fallback={<p>{text}</p>}>
        <Blocks text={text} />
      </Boundary>
    </div>
  );
});

// The parser's patterns are compiled as they are first used, which would add to the first chat's render.
for (const sample of SAMPLES) setTimeout(() => lexer(sample.repeat(2)));

function Blocks({ text }: { text: string }) {
  const last = useRef<Parsed>(undefined);
  const before = last.current?.blocks.length ?? 0;
  last.current = parsed(text, last.current);
  const { blocks, links } = last.current;
  const isFew = blocks.length - before <= RUN_BLOCKS;
  return Array.from({ length: Math.ceil(blocks.length / RUN_BLOCKS) }, (_, at) => (
    <Run
      key={at}
      blocks={blocks.slice(at * RUN_BLOCKS, (at + 1) * RUN_BLOCKS)}
      links={links}
      place={at}
      now={isFew}
    />
  ));
}

/** A few blocks that are drawn together. If few are new, they come `now`: their text has had its turn. */
const Run = memo(
  ({ blocks, links, place, now }: { blocks: Token[]; links: string; place: number; now: boolean }) => (
    <InTurn place={place} now={now} lines={linesOf(blocks.map(({ raw }) => raw).join(""))}>
      {blocks.map((token, at) => (
        <Block key={at} token={token} links={links} />
      ))}
    </InTurn>
  ),
  ({ blocks }, next) =>
    blocks.length === next.blocks.length && blocks.every((block, at) => block === next.blocks[at]),
);

/** One block of Markdown. While a reply streams, only the last changes, and those with a link defined further on. */
const Block = memo(
  ({ token }: { token: Token; links: string }) => {
    useLingui();
    return render(token as MarkedToken);
  },
  (before, now) => before.token.raw === now.token.raw && before.links === now.links,
);

function renderAll(tokens: Token[] = []): ReactNode {
  return tokens.map((token, at) => <Fragment key={at}>{render(token as MarkedToken)}</Fragment>);
}

function render(token: MarkedToken): ReactNode {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? renderAll(token.tokens) : withCharacters(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{renderAll(token.tokens)}</p>;
    case "heading":
      return createElement(`h${Math.min(token.depth + 1, 6)}`, null, renderAll(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, renderAll(token.tokens));
    case "br":
    case "hr":
      return createElement(token.type);
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <Code text={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "list":
      return token.ordered ? (
        <ol start={token.start || 0}>{renderAll(token.items)}</ol>
      ) : (
        <ul>{renderAll(token.items)}</ul>
      );
    case "list_item":
      return <li className={token.task ? "task" : undefined}>{renderAll(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} disabled aria-label={t`Done`} />;
    case "table":
      return <Table table={token} />;
    case "link":
      return /^(https?|mailto):/i.test(token.href) ? (
        <a href={token.href} target="_blank" rel="noreferrer">
          {renderAll(token.tokens)}
        </a>
      ) : (
        <span title={token.href}>{renderAll(token.tokens)}</span>
      );
    case "image":
      // Fetching it would tell its host whatever the agent put in the address.
      return <span title={token.href}>{t`[image: ${{ name: token.text || token.href }}]`}</span>;
    default:
      return token.type === "html" && token.block ? <p>{token.raw.trimEnd()}</p> : token.raw;
  }
}

function Table({ table }: { table: Tokens.Table }) {
  const cells = (row: Tokens.TableCell[]) =>
    row.map(({ header, align, tokens }, at) =>
      createElement(header ? "th" : "td", { key: at, style: { textAlign: align } }, renderAll(tokens)),
    );
  return (
    <table>
      <thead>
        <tr>{cells(table.header)}</tr>
      </thead>
      <tbody>
        {table.rows.map((row, at) => (
          <tr key={at}>{cells(row)}</tr>
        ))}
      </tbody>
    </table>
  );
}

/** A text with `&amp;` and its kind decoded. Only the reference itself is shown to the parser. */
function withCharacters(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (reference) => new DOMParser().parseFromString(reference, "text/html").body.textContent || reference,
  );
}

import { lexer, type MarkedToken, type Token } from "marked";

/** The words of a Markdown text on one line, without their marks. */
export const plainText = (markdown: string) => wordsOf(lexer(markdown)).replace(/\s+/g, " ").trim();

function wordsOf(tokens: Token[]): string {
  return (tokens as MarkedToken[])
    .map((token) => {
      if (token.type === "list") return token.items.map((item) => `${wordsOf(item.tokens)} `).join("");
      if (token.type === "table")
        return [token.header, ...token.rows]
          .flat()
          .map((cell) => `${wordsOf(cell.tokens)} `)
          .join("");
      if (token.type === "code") return `${token.text} `;
      const words =
        "tokens" in token && token.tokens ? wordsOf(token.tokens) : "text" in token ? token.text : " ";
      return token.type === "heading" || token.type === "paragraph" ? `${words} ` : words;
    })
    .join("");
}

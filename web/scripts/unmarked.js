// Fails on text in the dashboard's source that a user could read, and that is not marked for translation.
// Text that must stay as it is, such as a name, gets the comment `untranslated` on its line or the one above.
import { globSync, readFileSync } from "node:fs";
import ts from "typescript";

const MARKS =
  /^(t|msg|plural|Trans|Plural|Select|code|kbd|console\.\w+|formatNumber)$|\.(querySelector|closest)$/;
const SHOWN = /^(title|text|label|placeholder|alt|unit|hint|aria-(label|description|valuetext))$/;
const UNSHOWN = /^(className|key|code|rel|d|style|headers|transform)$/;
/** Names of keys and headers, and addresses, are the same in every language. */
const NAMES =
  /^(Roost|Content-Type|Arrow|Key\{\}|https?:.*|tls:.*|Esc(ape)?|Tab|Enter|Backspace|Page (Up|Down)|(Ctrl|Control|Alt|Shift)([+].+)?)$/;
const PROSE = /^[A-Z][a-z]+(?![A-Za-z])|\b[a-z]{2,} [a-z{]|} [a-z]{2}/;

let found = 0;
for (const file of globSync("src/**/*.{ts,tsx}").sort()) {
  if (/\.(test|generated|d)\.tsx?$|(languages|simulation)\.ts$/.test(file)) continue;
  const source = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest, true);
  const lines = source.text.split("\n");
  visit(source, (node, text) => {
    const { line } = source.getLineAndCharacterOfPosition(node.getStart());
    if (`${lines[line - 1]}${lines[line]}`.includes("untranslated")) return;
    console.error(`${file}:${line + 1}: ${JSON.stringify(text.trim())}`);
    found++;
  });
}
if (found) {
  console.error(`\n${found} texts are not marked for translation. See docs/languages.md.`);
  process.exit(1);
}

function visit(node, report) {
  if (isExempt(node)) return;
  const text = textOf(node);
  if (text !== undefined && !NAMES.test(text.trim())) {
    const isShown = ts.isJsxText(node) || SHOWN.test(node.parent.name?.getText() ?? "");
    if (isShown ? /[A-Za-z]{2}/.test(text) : PROSE.test(text)) report(node, text);
  }
  ts.forEachChild(node, (child) => visit(child, report));
}

function textOf(node) {
  if (ts.isJsxText(node) || ts.isStringLiteralLike(node)) return node.text;
  if (!ts.isTemplateExpression(node)) return undefined;
  return [node.head, ...node.templateSpans.map((span) => span.literal)].map(({ text }) => text).join("{}");
}

function isExempt(node) {
  if (ts.isImportDeclaration(node) || ts.isTypeNode(node)) return true;
  if (ts.isTaggedTemplateExpression(node)) return MARKS.test(node.tag.getText());
  if (ts.isCallExpression(node)) return MARKS.test(node.expression.getText());
  if (ts.isJsxElement(node)) return MARKS.test(node.openingElement.tagName.getText());
  if (ts.isJsxSelfClosingElement(node)) return MARKS.test(node.tagName.getText());
  if (ts.isJsxAttribute(node) || ts.isPropertyAssignment(node)) return UNSHOWN.test(node.name.getText());
  const { parent } = node;
  if (!ts.isStringLiteral(node)) return false;
  const isCompared = ts.isBinaryExpression(parent) && /^[!=]==$/.test(parent.operatorToken.getText());
  return isCompared || ts.isCaseClause(parent) || parent.name === node;
}

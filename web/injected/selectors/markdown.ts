const UNSEEN = "script, style, svg, [aria-hidden='true'], [hidden]";
const BLOCKS = new Set([
  "p",
  "div",
  "ul",
  "ol",
  "table",
  "section",
  "details",
  "summary",
  "footer",
  "header",
]);
const MARKS: Record<string, string> = { strong: "**", b: "**", em: "_", i: "_", del: "~~" };

/** Rendered text as Markdown again; with `plain`, as it reads. It asks nothing of layout, so folded parts count. */
export function textIn(element: Element, { ignore, plain }: { ignore?: string; plain: boolean }) {
  const skipped = ignore ? `${UNSEEN}, ${ignore}` : UNSEEN;
  const within = (node: Node): string => [...node.childNodes].map(convert).reduce(joined, "");
  const gap = plain ? "\n" : "\n\n";
  const block = (text: string) => (text.trim() ? gap + text.replace(/^\n+/, "").trimEnd() + gap : "");
  const fenced = (code: string) =>
    block(plain ? code : `${fenceFor(code, 3)}\n${code}\n${fenceFor(code, 3)}`);

  function convert(child: Node): string {
    if (child.nodeType === Node.TEXT_NODE) return child.textContent ?? "";
    const node = child as HTMLElement; // `instanceof` fails for a node of another frame
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(skipped)) return "";
    const name = node.localName;
    if (node.matches(".monaco-editor")) return fenced(editorText(node));
    if (name === "pre") return fenced(node.textContent.replace(/\n$/, ""));
    if (name === "br") return "\n";
    const text = within(node);
    if (plain) return BLOCKS.has(name) || /^(h\d|li|tr)$/.test(name) ? block(text) : text;
    if (!text.trim()) return text;
    if (name in MARKS) return MARKS[name] + text + MARKS[name];
    if (name === "code") return fenceFor(text, 1) + text + fenceFor(text, 1);
    const address = name === "a" ? (node.dataset.href ?? (node as HTMLAnchorElement).href) : "";
    if (/^https?:/.test(address)) return `[${text}](${address})`;
    if (/^h\d$/.test(name)) return block(`${"#".repeat(Number(name[1]))} ${text.trim()}`);
    if (name === "blockquote") return block(text.trim().replace(/^/gm, "> "));
    if (name === "li") return `\n${listItem(node, text.trim())}\n`;
    if (name === "tr") return `\n${tableRow(node as HTMLTableRowElement, [...node.children].map(within))}\n`;
    return BLOCKS.has(name) ? block(text) : text;
  }
  return (element.matches(".view-lines") ? editorText(element) : within(element)).trim();
}

/** Line ends that meet between two parts count once. */
function joined(before: string, after: string) {
  const breaks = after.search(/[^\n]|$/);
  let had = 0;
  while (had < breaks && before.at(-1 - had) === "\n") had++;
  return before + after.slice(had);
}

function fenceFor(code: string, least: number) {
  return "`".repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function listItem(item: Element, text: string) {
  const list = item.parentElement as HTMLOListElement;
  const bullet = list.localName === "ol" ? `${list.start + [...list.children].indexOf(item)}. ` : "- ";
  return bullet + text.replaceAll("\n", `\n${" ".repeat(bullet.length)}`);
}

function tableRow(row: HTMLTableRowElement, cells: string[]) {
  const line = (texts: string[]) =>
    `| ${texts.map((text) => text.trim().replaceAll("|", "\\|")).join(" | ")} |`;
  return row.rowIndex === 0 ? `${line(cells)}\n${line(cells.map(() => "---"))}` : line(cells);
}

/** Monaco places its lines by their style, in any order, and writes spaces as non-breaking ones. */
function editorText(editor: Element) {
  const top = (line: HTMLElement) => Number.parseFloat(line.style.top);
  const lines = [...editor.querySelectorAll<HTMLElement>(".view-line")].sort(
    (one, other) => top(one) - top(other),
  );
  return lines.map((line) => line.textContent.replaceAll("\u00a0", " ")).join("\n");
}

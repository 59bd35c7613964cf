import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

const LONGEST = 50_000;
const lowlight = createLowlight();

/** The highlighter with its grammars. It takes them in with pauses, since all at once would block the page. */
export async function prepared() {
  for (const [place, [name, grammar]] of Object.entries(common).entries()) {
    lowlight.register(name, grammar);
    if (place % 8 === 0) await new Promise((resolve) => setTimeout(resolve));
  }
  return { default: Highlighted };
}

function Highlighted({ text, language }: { text: string; language: string }) {
  if (text.length > LONGEST || !lowlight.registered(language)) return text;
  return toJsxRuntime(lowlight.highlight(language, text), { Fragment, jsx, jsxs });
}

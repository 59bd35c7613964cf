import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { useInTurn } from "./InTurn";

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
  const grammar = useInTurn(language, ""); // colours move nothing, so they can wait
  if (text.length > LONGEST || !lowlight.registered(grammar)) return text;
  return toJsxRuntime(lowlight.highlight(grammar, text), { Fragment, jsx, jsxs });
}

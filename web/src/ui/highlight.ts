import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

const LONGEST = 50_000;
const lowlight = createLowlight(common);

export default function Highlighted({ text, language }: { text: string; language: string }) {
  if (text.length > LONGEST || !lowlight.registered(language)) return text;
  return toJsxRuntime(lowlight.highlight(language, text), { Fragment, jsx, jsxs });
}

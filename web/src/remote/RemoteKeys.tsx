import { t } from "@lingui/core/macro";
import { useState } from "react";
import { KeyRow } from "../ui/KeyRow";
import type { Modifier, RemoteLink } from "./link";

const keyTable = (): [label: string, name: string, key: string, keyCode: number][] => [
  ["Esc", "Esc", "Escape", 27],
  ["Tab", "Tab", "Tab", 9],
  ["F1", "F1", "F1", 112],
  ["←", t`Left`, "ArrowLeft", 37],
  ["↓", t`Down`, "ArrowDown", 40],
  ["↑", t`Up`, "ArrowUp", 38],
  ["→", t`Right`, "ArrowRight", 39],
  ["⌫", "Backspace", "Backspace", 8],
];

/** The row of keys for a remote window. Ctrl holds for the next key, or for one typed letter. */
export function RemoteKeys({ link }: { link: RemoteLink }) {
  const [control, setControl] = useState(false);

  function press(key: string, keyCode: number, code = key) {
    const modifiers: Modifier[] = control ? ["command"] : [];
    setControl(false);
    return link.send({ type: "key", key, code, key_code: keyCode, modifiers });
  }

  function type(text: string, enter: boolean) {
    const letter = control && /^[a-z]$/i.test(text) && text.toUpperCase();
    if (letter) return press(letter.toLowerCase(), letter.charCodeAt(0), `Key${letter}`);
    return (!text || link.send({ type: "paste", text })) && (!enter || press("Enter", 13));
  }

  const keys = [
    { label: "Ctrl", name: "Ctrl", held: control, press: () => setControl(!control) },
    ...keyTable().map(([label, name, key, keyCode]) => ({ label, name, press: () => press(key, keyCode) })),
  ];
  return <KeyRow target="window" session={link.session} keys={keys} onType={type} />;
}

import { type RefObject, useEffect, useEffectEvent, useState } from "react";

/** Takes files dropped anywhere on the pane that holds `inside`. Returns whether some hover over it. */
export function useFileDrop(
  inside: RefObject<HTMLElement | null>,
  onFiles: (files: File[]) => void,
): boolean {
  const [hovering, setHovering] = useState(false);
  const handle = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return; // untranslated
    event.preventDefault();
    setHovering(event.type === "dragover");
    if (event.type === "drop") onFiles([...event.dataTransfer.files]);
  });

  useEffect(() => {
    const stop = new AbortController();
    for (const name of ["dragover", "dragleave", "drop"] as const) {
      inside.current
        ?.closest("section")
        ?.addEventListener(name, (event) => handle(event), { signal: stop.signal });
    }
    return () => stop.abort();
  }, [inside]);
  return hovering;
}

import { useSyncExternalStore } from "react";

function mediaHook(query: string): () => boolean {
  const media = matchMedia(query);
  const subscribe = (listener: () => void) => {
    media.addEventListener("change", listener);
    return () => media.removeEventListener("change", listener);
  };
  return () => useSyncExternalStore(subscribe, () => media.matches);
}

/** Whether the screen is a phone's, by the same width as in the style sheets. */
export const usePhone = mediaHook("(max-width: 760px)");
export const useTouch = mediaHook("(pointer: coarse)");

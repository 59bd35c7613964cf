import { t } from "@lingui/core/macro";
import { CircleAlert, Info, X } from "lucide-react";
import { create } from "zustand";
import { errorText } from "../api/client";
import { IconButton } from "./Button";

interface Toast {
  text: string;
  tone: "error" | "neutral";
}

const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function toast(text: string, tone: Toast["tone"] = "neutral"): void {
  const added = { text, tone };
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts.filter((other) => other.text !== text), added] }));
  setTimeout(() => dismiss(added), tone === "error" ? 10_000 : 4_000);
}

function dismiss(gone: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== gone) }));
}

/** Awaits a request, and shows the reason if it fails. Resolves to whether it worked. */
export async function attempt(request: Promise<unknown>): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    toast(errorText(error), "error");
    return false;
  }
}

export function Toasts() {
  const { toasts } = useToasts();
  return (
    <div className="toasts" aria-live="polite">
      {toasts.map((shown) => (
        <div key={shown.text} className="floating toast row" data-tone={shown.tone}>
          {shown.tone === "error" ? <CircleAlert className="toned" /> : <Info className="toned" />}
          <p className="grow">{shown.text}</p>
          <IconButton icon={X} label={t`Dismiss`} onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>
  );
}

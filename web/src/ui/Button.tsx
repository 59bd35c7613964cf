import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type MouseEvent, useRef, useState } from "react";

interface Props extends Omit<ComponentProps<"button">, "onClick"> {
  icon?: LucideIcon;
  variant?: "plain" | "primary" | "ghost" | "danger";
  /** If it returns a promise, the button takes no click until that settles, and a double click is one. */
  onClick?: (event: MouseEvent<HTMLButtonElement>) => unknown;
}

export function Button({ icon: Icon, variant = "plain", className = "", onClick, children, ...rest }: Props) {
  const [busy, setBusy] = useState(false);
  const hasAsked = useRef(false);
  function click(event: MouseEvent<HTMLButtonElement>) {
    if (busy || (event.detail > 1 && hasAsked.current)) return;
    const result = onClick?.(event);
    hasAsked.current = result instanceof Promise;
    if (result instanceof Promise) {
      setBusy(true);
      result.finally(() => setBusy(false));
    }
  }
  return (
    <button
      type="button"
      className={`button ${variant} ${className}`}
      aria-disabled={busy || undefined}
      onClick={click}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: Props & { icon: LucideIcon; label: string }) {
  return (
    <Button variant="ghost" className={`icon-only ${className}`} aria-label={label} title={label} {...rest} />
  );
}

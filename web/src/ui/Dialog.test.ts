import { expect, test, vi } from "vitest";
import { closeDialog, openDialog, whileOpen } from "./Dialog";

test("a late answer can tell its own dialog from none, and from one that was opened since", () => {
  vi.stubGlobal("document", {});
  openDialog("New session");
  const isOpen = whileOpen();
  expect(isOpen()).toBe(true);
  closeDialog();
  expect(isOpen()).toBe(false);
  openDialog("New session");
  expect(isOpen()).toBe(false);
});

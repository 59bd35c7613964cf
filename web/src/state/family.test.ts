import { expect, test } from "vitest";
import type { Session } from "../api/types";
import { nest } from "./family";

const session = (id: string, parent: string | null = null, depth = parent ? 1 : 0, more = {}) =>
  ({ id, parent, depth, machine: "here", aliases: [], ...more }) as unknown as Session;
const outline = (...given: Parameters<typeof nest>) =>
  nest(...given)
    .map(({ session, level }) => ">".repeat(level) + session.id)
    .join(" ");

test("children follow their parent, in their own order", () => {
  const sessions = [session("c", "a"), session("a"), session("b"), session("d", "a"), session("e", "c", 2)];
  expect(outline(sessions)).toBe("a >c >>e >d b");
  expect(outline(sessions, ({ id }) => id !== "c")).toBe("c >e a >d b");
});

test("a parent is known by an alias, and only on its own machine", () => {
  const parent = session("a", null, 0, { aliases: [{ id: "old" }] });
  expect(outline([parent, session("far", "a", 1, { machine: "far" }), session("b", "old")])).toBe("a >b far");
});

test("no session is lost, whether its parent is gone or the parents make a circle", () => {
  expect(outline([session("a", "gone"), session("b", "c"), session("c", "b"), session("d", "d")])).toBe(
    "a b c d",
  );
});

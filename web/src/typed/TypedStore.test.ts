import { expect, test } from "vitest";
import { memoryShelf } from "../composer/simulation";
import { TypedStore } from "./TypedStore";

function refuse(): never {
  throw new DOMException("No", "SecurityError");
}

test("tabs share values, and do not overwrite each other's", () => {
  const shelf = memoryShelf();
  const [one, other] = [new TypedStore(shelf), new TypedStore(shelf)];
  one.set("a", "first");
  other.set("b", "second");
  expect(other.get("a")).toBe("first");
  expect(new TypedStore(shelf).state.getState().values).toEqual({ a: "first", b: "second" });
});

test("a forbidden storage keeps the value for this tab, and says so", () => {
  const store = new TypedStore({ keys: refuse, get: refuse, set: refuse, remove: refuse });
  store.set("a", "text");
  expect([store.get("a"), store.keys(""), store.state.getState().unkept]).toEqual(["text", ["a"], ["a"]]);
  store.remove("a");
  expect(store.state.getState()).toEqual({ values: {}, unkept: [] });
});

test("an older stored value does not replace one that no longer fitted", () => {
  const shelf = memoryShelf();
  const store = new TypedStore(shelf);
  store.set("a", "old");
  shelf.set = refuse;
  store.set("a", "old and new");
  store.refresh("a");
  expect(store.state.getState().values.a).toBe("old and new");
});

test("closing erases everything, and a late write too", () => {
  const shelf = memoryShelf();
  const store = new TypedStore(shelf);
  store.set("a", "text");
  store.close();
  store.set("b", "late");
  expect(shelf.keys()).toEqual([]);
});

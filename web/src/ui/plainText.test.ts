import { expect, test } from "vitest";
import { plainText } from "./plainText";

test("a plan reads as one line without its marks", () => {
  const plan =
    "## Plan\n1. Read `a<b>.py`\n2. **Fix** [it](https://example.org)\n\n```sh\nmake\n```\n|a|b|\n|-|-|\n|1|2|";
  expect(plainText(plan)).toBe("Plan Read a<b>.py Fix it make a b 1 2");
});

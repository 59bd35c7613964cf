import { expect, test } from "vitest";
import { firstSpoken } from "./languages";
import { said, saidError, setTemplates } from "./said";

setTemplates({ refused: "거부됨({reason}).", busy: "바쁩니다.", folder: "{path} 없음." });

const busy = { code: "busy", values: {} };

test("the browser's first spoken language counts, whatever its region", () => {
  expect(firstSpoken(["", "fr-FR", "ko-KR", "en"])).toBe("ko");
  expect(firstSpoken(["en-GB", "id"])).toBe("en");
  expect(firstSpoken(["constructor", "de"])).toBe("en");
});

test("a sentence within a sentence is translated, and each keeps its own ending", () => {
  const text = { code: "refused", values: { reason: "Busy" }, sentences: { reason: busy } };
  expect(said({ text: "Refused (Busy).", sentences: { text } }, "text")).toBe("거부됨(바쁩니다).");
});

test("a value stays text", () => {
  const problem = { error: "No folder.", code: "folder", values: { path: "$& {path} <b>" } };
  expect(saidError(problem)).toBe("$& {path} <b> 없음.");
});

test("an unknown code, or none, leaves the English", () => {
  const notes = [busy, null, { code: "constructor", values: {} }];
  const provider = { notes: ["Busy.", "Mine", "Newer"], sentences: { notes } };
  expect(said(provider, "notes")).toEqual(["바쁩니다.", "Mine", "Newer"]);
});

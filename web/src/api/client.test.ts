import { beforeEach, expect, test, vi } from "vitest";
import "../i18n/language";
import { useStore } from "../state/store";
import { api } from "./client";

const fetch = vi.fn<typeof globalThis.fetch>();

beforeEach(() => {
  vi.stubGlobal("document", { baseURI: "http://roost.test/base/" });
  vi.stubGlobal(
    "fetch",
    fetch.mockReset().mockImplementation(async () => Response.json({})),
  );
  useStore.setState({ machine: "here" });
});

const asked = () => String(fetch.mock.lastCall?.[0]).replace("http://roost.test/base/api/v1/", "");

test("a parameter stays text, and a list repeats its name", async () => {
  await api.get("sessions/{id}/changes", { path: { id: "a/b?$&" }, query: { path: ["x&y", "z"] } });
  expect(asked()).toBe("sessions/a%2Fb%3F%24%26/changes?path=x%26y&path=z");
});

test("only another machine is asked through its link", async () => {
  await api.get("folders", { machine: "here" });
  expect(asked()).toBe("folders");
  await api.get("folders", { machine: "far" });
  expect(asked()).toBe("machines/far/folders");
});

test("a refusal throws the daemon's reason, and silence has status 0", async () => {
  fetch.mockResolvedValueOnce(Response.json({ error: "No." }, { status: 409 }));
  await expect(api.get("inbox")).rejects.toMatchObject({ message: "No.", status: 409 });
  fetch.mockRejectedValueOnce(new TypeError());
  await expect(api.get("inbox")).rejects.toMatchObject({ status: 0 });
});

test("only Roost's own 401 signs out", async () => {
  const answers: [Response, boolean][] = [
    [new Response("Authorization Required", { status: 401 }), false],
    [Response.json({ error: "Unauthorized" }, { status: 401 }), false],
    [Response.json({ error: "Sign in.", code: "sign_in", values: {} }, { status: 401 }), true],
  ];
  for (const [answer, signsOut] of answers) {
    fetch.mockResolvedValueOnce(answer);
    await expect(api.get("inbox")).rejects.toMatchObject({ status: 401 });
    expect(useStore.getState().signedOut).toBe(signsOut);
  }
});

/** Calls that the API's types must refuse. It never runs: tsc fails if it accepts one. */
export async function mistakes() {
  const path = { id: "s" };
  // @ts-expect-error: no such route
  await api.get("session");
  // @ts-expect-error: no such method
  await api.delete("inbox");
  // @ts-expect-error: the path is missing
  await api.post("sessions/{id}/stop");
  // @ts-expect-error: no such field
  await api.patch("sessions/{id}", { path, body: { nmae: "" } });
  // @ts-expect-error: no such parameter
  await api.get("folders", { query: { folder: "" } });
  // @ts-expect-error: the answer has no such field
  return (await api.get("sessions/{id}", { path })).nmae;
}

import { expect, test } from "vitest";
import { ApiError } from "../api/client";
import { mergeDrafts } from "./merge";
import { Daemon, memoryShelf, Network, SESSION, seeded, settled, Tab } from "./simulation";

/** A simulated daemon with browsers. Each number is a browser, with that many tabs. */
function world(...browsers: number[]) {
  const daemon = new Daemon();
  const network = new Network();
  const tabs = browsers.flatMap((count) => {
    const shelf = memoryShelf();
    return Array.from({ length: count }, () => new Tab(shelf, daemon, network));
  }) as [Tab, Tab, ...Tab[]];
  async function heal() {
    for (let round = 0; round < 4; round++) {
      for (const tab of tabs) tab.sync();
      await network.drain();
      for (const tab of tabs) tab.hear();
    }
    daemon.deliver();
  }
  return { daemon, network, tabs, heal };
}

/** People type, send and take back, while requests are lost, stall or overtake each other, and tabs reload. */
async function storm(seed: number, browsers: number[], takesBack: boolean) {
  const { daemon, network, tabs, heal } = world(...browsers);
  const random = seeded(seed);
  const words: string[] = [];
  const ids: string[] = [];
  for (let step = 0; step < 150; step++) {
    const at = random(tabs.length);
    const tab = tabs[at] as Tab;
    const flight = random(network.flights.length);
    const type = () => tab.type(words[words.push(`<${step}>`) - 1] as string);
    const advance = () => network.flights.splice(flight, 1)[0]?.advance();
    const actions = [
      ...[type, type, advance, advance, advance, advance, () => tab.sync(), () => tab.sync()],
      () => tab.text && tab.send(ids[ids.push(`m${step}`) - 1] as string),
      () => takesBack && tab.outbox.takeBack(ids.at(-1 - random(2)) ?? ""),
      () => network.flights.splice(flight, 1)[0]?.giveUp(), // a cut
      () => network.flights[flight]?.giveUp(), // a stall
      () => tab.hear(1 + random(3)),
      () => daemon.deliver(),
      () => {
        tab.isOpen = false;
        tabs[at] = new Tab(tab.shelf, daemon, network);
      },
    ];
    actions[random(actions.length)]?.();
    await settled();
  }
  await heal();
  return { daemon, tabs, words, all: [...daemon.delivered, daemon.saved.draft].join("") };
}

const SEEDS = Array.from({ length: 200 }, (_, seed) => seed + 1);

test("under cuts, stalls and reloads no word is lost, and all devices come to agree", async () => {
  for (const seed of SEEDS) {
    const { daemon, tabs, words, all } = await storm(seed, [2, 1], true);
    expect(
      words.filter((word) => !all.includes(word)),
      `seed ${seed}`,
    ).toEqual([]);
    for (const tab of tabs)
      expect([tab.text, tab.shelf.keys()], `seed ${seed}`).toEqual([daemon.saved.draft, []]);
  }
}, 60_000);

test("what one tab types arrives exactly once and in order", async () => {
  for (const seed of SEEDS) {
    const { words, all } = await storm(seed, [1], false);
    expect(all, `seed ${seed}`).toBe(words.join(""));
  }
}, 60_000);

test("a message that is taken back is either sent or returned, never both", async () => {
  for (const seed of SEEDS) {
    const { words, all } = await storm(seed, [1], true);
    expect(all.match(/<\d+>/g)?.sort(), `seed ${seed}`).toEqual(words.sort());
  }
}, 60_000);

test("two tabs send a message once", async () => {
  const { daemon, tabs, heal } = world(2);
  tabs[0].type("hello");
  tabs[0].send("m");
  expect(tabs[1].text).toBe("");
  await heal();
  expect(daemon.delivered).toEqual(["hello"]);
});

test("a phone that comes back leaves the desk's draft alone", async () => {
  const { daemon, network, tabs, heal } = world(1, 1);
  const [phone, desk] = tabs;
  phone.type("from the phone");
  phone.send("m");
  desk.type("from the desk");
  desk.sync();
  await network.drain();
  await heal();
  expect([daemon.saved.draft, daemon.delivered]).toEqual(["from the desk", ["from the phone"]]);
});

test("a draft that the daemon will never take is kept, said once and not asked for again", async () => {
  const { daemon, tabs, heal } = world(1);
  const save = daemon.save.bind(daemon);
  let asked = 0;
  daemon.save = (edit) => {
    if (edit.draft.length < 5) return save(edit);
    asked++;
    throw new ApiError("Too long.", 413);
  };
  tabs[0].type("too long");
  await heal();
  expect([tabs[0].text, tabs[0].told.length, asked]).toEqual(["too long", 1, 1]);
  tabs[0].drafts.set(SESSION, "ok");
  await heal();
  expect(daemon.saved.draft).toBe("ok");
});

test.each([
  ["both are new", "", "phone", "desk", "desk\n\nphone"],
  ["both went on", "Fix", "Fix this", "Fix that", "Fix that\n\nFix this"],
  ["theirs holds mine", "Fix", "Fix it", "Fix it now", "Fix it now"],
  ["they cleared it", "Fix", "Fix it", "", "Fix it"],
  ["I cleared it", "Fix", "", "Fix that", "Fix that"],
  ["a short text is no part of a long one", "", "a", "banana", "banana\n\na"],
  ["a shared paragraph comes once", "One", "One\n\nTwo", "One\n\nThree", "Three\n\nOne\n\nTwo"],
])("merging: %s", (_, base, mine, theirs, merged) => {
  expect(mergeDrafts(mine, theirs, [base])).toBe(merged);
});

// Stands in for an OpenCode that has changed under the plugin. Its last argument says how.
const { readFileSync } = require("node:fs");
const { registerHooks } = require("node:module");

const change = process.argv.at(-1);
const listeners = {};
let status = { type: "idle" };

const selection = {
  agent: { current: () => ({ name: "build" }), list: () => [{ name: "build" }] },
  model: { current: () => ({ providerID: "a", modelID: "b" }), variant: { current() {} } },
};
globalThis.solid = { owner: { context: change === "hides-selection" ? {} : { selection } } };
const solid = `export const getOwner = () => solid.owner, createEffect = (look) => (solid.look = look)();`;
registerHooks({
  resolve: (name, context, next) =>
    name === "solid-js" ? { url: `data:text/javascript,${solid}`, shortCircuit: true } : next(name, context),
});

const giving = (data) => async () => ({ data, response: { ok: true } });
const api = {
  lifecycle: { onDispose() {} },
  event: { on: (type, listener) => (listeners[type] = listener) },
  route: { current: { name: "session", params: { sessionID: "ses_1" } } },
  ui: { dialog: { open: false } },
  slots: change === "drops-slots" ? undefined : { register: ({ slots }) => slots.app() },
  keymap: { getCommandEntries: () => [] },
  state: {
    ready: true,
    provider: [],
    session: { get() {}, status: () => status, permission: () => [], question: () => [] },
  },
  client: {
    session: { get: giving({ id: "ses_1", title: "Title" }), messages: giving([]), status: giving({}) },
    permission: { list: giving([]) },
    question: { list: giving([]) },
    command: { list: giving([]) },
  },
};

// A line typed in its terminal starts a turn.
process.stdin.on("data", () => {
  status = { type: change === "new-status" ? "pondering" : "busy" };
  if (change !== "renames-events")
    listeners["session.status"]({ properties: { sessionID: "ses_1", status } });
  globalThis.solid.look();
});

if (change !== "--pure") {
  const [plugin] = JSON.parse(readFileSync(process.env.OPENCODE_TUI_CONFIG)).plugin;
  import(plugin).then((loaded) => loaded.default.tui(api));
}

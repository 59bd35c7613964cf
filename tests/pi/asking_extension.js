// What other extensions do to a session: gate a tool, ask, move as /tree does, and emit `herdr:blocked`.
export default function (pi) {
  const emit = (event) => pi.events.emit("herdr:blocked", event);
  pi.registerCommand("raise", { handler: async (label) => emit({ active: true, label }) });
  pi.registerCommand("lower", { handler: async () => emit({ active: false }) });
  pi.registerCommand("goto", { handler: (entry, ctx) => ctx.navigateTree(entry) });
  pi.registerCommand("quiz", {
    async handler(_, { ui }) {
      const answers = [
        await ui.select("Colour?", ["red", "blue"]),
        await ui.input("Name?"),
        await ui.input("Age?"),
      ];
      ui.notify(`Got ${answers.map(String).join("+")}`);
    },
  });
  pi.on("tool_call", async ({ input }, ctx) => {
    if (input.command?.includes("gated") && !(await ctx.ui.confirm("Allow bash?", input.command))) {
      return { block: true, reason: "Refused" };
    }
  });
}

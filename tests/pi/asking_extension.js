// What other extensions do to a session: gate a tool, move as /tree does, and raise and lower `herdr:blocked`.
export default function (pi) {
  const emit = (event) => pi.events.emit("herdr:blocked", event);
  pi.registerCommand("raise", { handler: async (label) => emit({ active: true, label }) });
  pi.registerCommand("lower", { handler: async () => emit({ active: false }) });
  pi.registerCommand("goto", { handler: (entry, ctx) => ctx.navigateTree(entry) });
  pi.on("tool_call", async ({ input }, ctx) => {
    if (input.command?.includes("gated") && !(await ctx.ui.confirm("Allow bash?", input.command))) {
      return { block: true, reason: "Refused" };
    }
  });
}

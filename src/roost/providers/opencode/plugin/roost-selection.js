// The agent and model that the TUI would give the next prompt. No API tells them, and a prompt without
// them leaves plan mode, so they are taken from the TUI's own state, which a slot is drawn within.

const isSelection = (value) => value?.agent?.current && value.model?.current && value.model.variant?.current;
const modelId = ({ providerID, modelID }) => `${providerID}/${modelID}`;

export class Selection {
  #local;
  isBlind = false;

  constructor(api) {
    this.api = api;
  }

  /** Calls `look` at once, and again whenever something that it read has changed. */
  async watch(look, onError) {
    const { createEffect, getOwner } = await import("solid-js");
    const app = () => {
      const context = getOwner()?.context ?? {};
      this.#local = context[Reflect.ownKeys(context).find((key) => isSelection(context[key]))];
      this.isBlind = !this.#local;
      createEffect(() => {
        try {
          look();
        } catch (error) {
          onError(error);
        }
      });
      return null;
    };
    this.api.slots.register({ slots: { app } });
  }

  get approvesAll() {
    return this.#local?.permission?.mode === "auto";
  }

  get takesImages() {
    const { providerID, modelID } = this.current().model;
    const provider = this.api.state.provider.find(({ id }) => id === providerID);
    return provider?.models[modelID]?.capabilities?.input?.image !== false;
  }

  current() {
    const { agent, model } = this.#local;
    if (!agent.current() || !model.current()) {
      throw new Error("The agent has no model. Use /connect in its terminal, then retry.");
    }
    const { providerID, modelID } = model.current();
    return { agent: agent.current().name, model: { providerID, modelID }, variant: model.variant.current() };
  }

  details() {
    if (!this.#local) return {};
    const { agent, model } = this.#local;
    const models = this.api.state.provider.flatMap((provider) =>
      Object.entries(provider.models)
        .filter(([, { status }]) => status !== "deprecated")
        .map(([id, { name }]) => ({ id: `${provider.id}/${id}`, label: `${name ?? id} (${provider.name})` })),
    );
    return {
      model: model.current() && modelId(model.current()),
      models,
      mode: agent.current()?.name,
      modes: agent.list().map(({ name }) => ({ id: name, label: name[0].toUpperCase() + name.slice(1) })),
    };
  }

  setModel(id) {
    const [providerID, ...rest] = id.split("/");
    this.#local.model.set({ providerID, modelID: rest.join("/") });
    if (this.details().model !== id) throw new Error(`${id} is not available. Use /connect in the terminal.`);
  }

  setAgent(name) {
    this.#local.agent.set(name);
    if (this.details().mode !== name) throw new Error(`OpenCode has no agent named ${name}.`);
  }
}

// Runs the built panel script with no browser. Given a panel's messages, it prints what is read after each.
const fs = require("node:fs");

const [bundle, provider] = process.argv.slice(2);
const frame = Object.assign(new EventTarget(), { performance });
globalThis.document = { getElementById: () => ({}), querySelector: () => ({ contentWindow: frame }) };
globalThis.MutationObserver = class {
  observe() {}
};
globalThis.__vscode_post_message__ = () => {};

const panel = new Function(`${fs.readFileSync(bundle, "utf8")}\nreturn script;`)().main(provider);
const readings = JSON.parse(fs.readFileSync(0, "utf8")).map((data) => {
  frame.dispatchEvent(new MessageEvent("message", { data }));
  return panel.read();
});
console.log(JSON.stringify(readings));

// A real extension with a real webview, whose behaviour a test supplies over a socket of JSON lines.
const fs = require("node:fs");
const net = require("node:net");
const readline = require("node:readline");
const vscode = require("vscode");

exports.activate = (context) => {
  const { name } = context.extension.packageJSON;
  function resolveWebviewView(view) {
    const port = Number(fs.readFileSync(context.asAbsolutePath("port"), "utf8"));
    const test = net.connect(port, "127.0.0.1");
    view.webview.options = { enableScripts: true };
    view.webview.onDidReceiveMessage((message) => test.write(`${JSON.stringify(message)}\n`));
    readline.createInterface({ input: test }).on("line", (line) => {
      const { html, post } = JSON.parse(line);
      if (html) view.webview.html = html;
      else view.webview.postMessage(post);
    });
  }
  const webviewOptions = { retainContextWhenHidden: true };
  vscode.window.registerWebviewViewProvider(`${name}.view`, { resolveWebviewView }, { webviewOptions });
  vscode.commands.registerCommand(`${name}.open`, () => vscode.commands.executeCommand(`${name}.view.focus`));
};

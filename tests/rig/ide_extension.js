// A real extension with a real webview, which a test reaches over a socket of JSON lines.
// It is either a stand-in, whose behaviour the test supplies, or a wrapper around a built extension.
const fs = require("node:fs");
const net = require("node:net");
const readline = require("node:readline");
const vscode = require("vscode");

/** Gives a function that tells the test something. */
function connect(context, onRecord) {
  const test = net.connect(Number(fs.readFileSync(context.asAbsolutePath("port"), "utf8")), "127.0.0.1");
  readline.createInterface({ input: test }).on("line", (line) => onRecord(JSON.parse(line)));
  return (record) => test.write(`${JSON.stringify(record)}\n`);
}

function standIn(context, viewId) {
  function resolveWebviewView({ webview }) {
    const tell = connect(context, ({ html, post }) => {
      if (html) webview.html = html;
      else webview.postMessage(post);
    });
    webview.options = { enableScripts: true };
    webview.onDidReceiveMessage((heard) => tell({ heard }));
  }
  const webviewOptions = { retainContextWhenHidden: true };
  vscode.window.registerWebviewViewProvider(viewId, { resolveWebviewView }, { webviewOptions });
}

/** The test learns what passes between the extension and its panel, and can post as the panel does. */
function tap(context, webview) {
  const listeners = [];
  const tell = connect(context, ({ click, post }) => {
    if (post) webview.postMessage(post);
    else for (const listener of listeners) listener(click);
  });
  const { postMessage, onDidReceiveMessage } = webview;
  onDidReceiveMessage((heard) => tell({ heard }));
  Object.defineProperty(webview, "onDidReceiveMessage", {
    value(listener, ...rest) {
      listeners.push(listener);
      return onDidReceiveMessage(listener, ...rest);
    },
  });
  webview.postMessage = (posted) => {
    tell({ posted });
    return postMessage.call(webview, posted);
  };
}

function wrap(context, main) {
  const register = vscode.window.registerWebviewViewProvider;
  vscode.window.registerWebviewViewProvider = (id, provider, options) => {
    function resolveWebviewView(view, ...rest) {
      tap(context, view.webview);
      return provider.resolveWebviewView(view, ...rest);
    }
    return register(id, { resolveWebviewView }, options);
  };
  return require(context.asAbsolutePath(main)).activate(context);
}

exports.activate = (context) => {
  const { name, wrapped, contributes } = context.extension.packageJSON;
  const [{ id }] = Object.values(contributes.views).flat();
  vscode.commands.registerCommand(`${name}.open`, () => vscode.commands.executeCommand(`${id}.focus`));
  return wrapped ? wrap(context, wrapped) : standIn(context, id);
};

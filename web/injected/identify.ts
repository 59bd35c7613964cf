interface Configuration {
  product?: { applicationName?: string; nameShort?: string };
  workspace?: { uri?: { path: string }; configPath?: { path: string } };
}
type Desktop = { vscode?: { context?: { configuration?(): Configuration | undefined } } };

/** What a window says of itself, or null until its workbench is up. A desktop IDE has `vscode.context`. */
export function main() {
  if (!document.querySelector(".monaco-workbench")) return null;
  const { product, workspace } = (window as Desktop).vscode?.context?.configuration?.() ?? {};
  const query = new URLSearchParams(location.search);
  const file = workspace?.configPath?.path ?? query.get("workspace");
  return {
    product: String(product?.applicationName ?? product?.nameShort ?? navigator.userAgent),
    folder: String(workspace?.uri?.path ?? query.get("folder") ?? file?.replace(/\/[^/]*$/, "") ?? ""),
    mac: navigator.platform.startsWith("Mac"),
  };
}

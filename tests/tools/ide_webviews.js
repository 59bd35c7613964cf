// Lets code-server serve webviews from another site when a window's address asks for it.
// They are then DevTools targets of their own, as in a desktop IDE.
const fs = require("node:fs");

const path = process.argv[2];
const source = fs.readFileSync(path, "utf8");
const endpoint = /webviewEndpoint:(\w+)\+/.exec(source);
const before = source.slice(0, endpoint.index);
const request = [...before.matchAll(/Request URL: \$\{(\w+)\.url\}/g)].at(-1)[1];
const base = endpoint[1];
const separate = `"http://{{uuid}}."+${request}.headers.host+"/"+${base}.replace(/^\\.?\\//,"")`;
const patched = source
  .replace(
    endpoint[0],
    () => `webviewEndpoint:(${request}.url.includes("separate-webviews")?${separate}:${base})+`,
  )
  .replace("frame-src 'self'", "frame-src 'self' http://*.localhost:*");
fs.writeFileSync(path, patched);

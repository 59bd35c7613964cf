import { readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import { lingui } from "@lingui/vite-plugin";
import react from "@vitejs/plugin-react";
import { build, defineConfig, type Plugin } from "vite";
import { catalogs } from "./scripts/catalogs.js";

const STATIC = "../src/roost/static";
const INJECTED = ["identify", "pasteFocused", "vscode/chats", "extensions/panel", "selectors/page"];

/** Builds each script that the daemon runs in an IDE's pages as one file, whose exports are in `script`. */
const injectedScripts: Plugin = {
  name: "injected-scripts",
  apply: "build",
  async closeBundle() {
    for (const name of INJECTED) {
      await build({
        configFile: false,
        publicDir: false,
        logLevel: "warn",
        build: {
          outDir: `${STATIC}/injected`,
          emptyOutDir: false,
          minify: false,
          lib: {
            entry: `injected/${name}.ts`,
            name: "script",
            formats: ["iife"],
            fileName: () => `${name}.js`,
          },
        },
      });
    }
  },
};

/** Puts a Brotli copy beside each script and style sheet. The daemon serves it to browsers that take one. */
const brotliCopies: Plugin = {
  name: "brotli-copies",
  writeBundle(_, bundle) {
    for (const name of Object.keys(bundle).filter((each) => each.startsWith("assets/"))) {
      writeFileSync(`${STATIC}/${name}.br`, brotliCompressSync(readFileSync(`${STATIC}/${name}`)));
    }
  },
};

export default defineConfig({
  base: "./",
  plugins: [catalogs(), lingui({ macroTransform: true }), react(), injectedScripts, brotliCopies],
  build: { outDir: STATIC, emptyOutDir: true, chunkSizeWarningLimit: 700 },
});

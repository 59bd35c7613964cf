// Writes the API's TypeScript types to the file named, or to standard output.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const python = process.env.PYTHON ?? "../.venv/bin/python";
const program = `import json
from roost.server import app, schema
print(json.dumps(schema.describe(app.bare_app())))`;
const schema = JSON.parse(execFileSync(python, ["-c", program], { maxBuffer: 1 << 26 }));

const paths = {};
for (const [path, methods] of Object.entries(schema.paths)) {
  paths[path.replace("/api/v1/", "")] = methods;
  // Every refusal has the same shape, which the client turns into an exception.
  for (const { responses } of Object.values(methods)) {
    for (const status of Object.keys(responses)) if (!status.startsWith("2")) delete responses[status];
  }
}
const types = await openapiTS({ ...schema, paths }, { defaultNonNullable: false });
const text = `// Generated from the OpenAPI document by \`make types\`. Do not edit.\n\n${astToString(types)}`;

if (process.argv[2]) writeFileSync(process.argv[2], text);
else process.stdout.write(text);

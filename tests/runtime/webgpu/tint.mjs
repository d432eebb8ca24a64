// usage: node tint.mjs PACKAGES FOLDER
// Makes a pipeline of each module in FOLDER with Dawn, on a device that has no optional feature
// and WebGPU's default limits. Prints what Tint objects to, and then exits with 3.
// PACKAGES is where npm put `webgpu`.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [packages, folder] = process.argv.slice(2);
const entry = createRequire(join(packages, "index.js")).resolve("webgpu");
const { create } = await import(pathToFileURL(entry).href);
const gpu = create(["backend=null"]);
const adapter = await gpu.requestAdapter();
const device = await adapter.requestDevice();

let failures = 0;
for (const name of readdirSync(folder)) {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code: readFileSync(join(folder, name), "utf8") });
  device.createComputePipeline({ layout: "auto", compute: { module } });
  const error = await device.popErrorScope();
  if (error) {
    console.log(`${name}: ${error.message}`);
    failures += 1;
  }
}
device.destroy();
process.exit(failures === 0 ? 0 : 3);

// Uses exports as their users would, on Dawn, and writes the bytes that come out.
// usage: node dawn.mjs module BYTES OUTPUT FILE.mjs|FILE.wgsl ARGUMENTS [INVOCATIONS]
//        node dawn.mjs shader BYTES OUTPUT FILE.wgsl...
// ARGUMENTS is JSON, in which a string of digits is a bigint, and "out" a slice's offset and size.
// A module's WGSL file is launched as its JSON file says.
// A shader is the files joined. It runs in 4 workgroups, with its output at binding 0.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { importPackage } from "./packages.mjs";

const { create, globals } = await importPackage("webgpu");
Object.assign(globalThis, globals);
/** @type {GPU} */
const gpu = create([]);
const device = await (await gpu.requestAdapter())?.requestDevice();
if (!device) {
  throw new Error("Dawn finds no device");
}

/**
 * @param {GPUDevice} device
 * @param {GPUBuffer} buffer
 * @param {string[]} words
 */
async function runModule(device, buffer, [file, json, invocations]) {
  const given = JSON.parse(json, (_, x) =>
    typeof x === "string" && /^\d+$/.test(x) ? BigInt(x) : x,
  );
  const stem = file.replace(/\.\w+$/, "");
  const { create, loadKernel } = await import(pathToFileURL(`${stem}.mjs`).href);
  const manifest = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
  const source = [readFileSync(`${stem}.wgsl`, "utf8")];
  const kernel = await (file.endsWith(".mjs")
    ? create(device)
    : loadKernel(device, { manifest, source }));
  kernel.run({ ...given, out: { buffer, ...given.out } }, invocations && JSON.parse(invocations));
  console.log(kernel.isPortable ? "portable" : "native");
}

/**
 * @param {GPUDevice} device
 * @param {GPUBuffer} buffer
 * @param {string[]} files
 */
function runShader(device, buffer, files) {
  const code = files.map((file) => readFileSync(file, "utf8")).join("\n");
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({ layout: "auto", compute });
  const entries = [{ binding: 0, resource: { buffer } }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(4);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

const [mode, bytes, output, ...words] = process.argv.slice(2);
const size = Number(bytes);
const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
const buffer = device.createBuffer({ size, usage });
const copy = device.createBuffer({
  size,
  usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
});
try {
  device.pushErrorScope("validation");
  await (mode === "module" ? runModule : runShader)(device, buffer, words);
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, size);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) {
    throw new Error(error.message);
  }
  await copy.mapAsync(GPUMapMode.READ);
  writeFileSync(output, new Uint8Array(copy.getMappedRange()));
} catch (error) {
  console.error(`${error}`);
  process.exitCode = 3;
}
device.destroy();
// Dawn stops when `gpu` is collected, and keeps Node alive until then.
process.exit(gpu && process.exitCode);

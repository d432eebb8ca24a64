/**
 * Part of a buffer, counted in elements.
 * @typedef {{ buffer: GPUBuffer, offset?: number, size?: number }} Slice
 */

/**
 * `invocations` is for a kernel that is not a fill: how many to run along x, y and z.
 * @template Given
 * @typedef {object} Kernel
 * @property {boolean} isPortable Whether it does fma and conversions in software, as it must to be
 *   exact on this device.
 * @property {(given: Given, invocations?: number | number[]) => void} run Submits one launch.
 * @property {(encoder: GPUCommandEncoder, given: Given, invocations?: number | number[]) => void}
 *   encode Adds one launch to commands of your own.
 */

/**
 * @typedef {object} Parameter
 * @property {string} id
 * @property {string} name
 * @property {string} kind
 * @property {string} dtype
 * @property {number} [workgroups_along]
 * @property {string} [from]
 * @property {string} [form]
 * @property {Range} [range]
 * @property {boolean} [is_fixed]
 * @property {{ text?: string, bits?: string, size?: number, base64?: string }} [preset]
 *
 * @typedef {{ text: string, low: number | string | null, high: number | string | null,
 *   excludes_low: boolean, is_whole: boolean }} Range
 * @typedef {{ offset: number, bytes: number, holds: string, of?: string }} Field
 * @typedef {{ group: number, binding: number, type: GPUBufferBindingType, holds?: string,
 *   of?: string, base64?: string }} Binding
 * @typedef {{ workgroup_size: number, workgroup_shape: number[], rule: string, tile?: number,
 *   workgroups?: number, last_stream?: string, last_index?: string }} LaunchRule
 * @typedef {{ name: string, entry_point: string, launch: LaunchRule, parameters: Parameter[],
 *   arguments: { passed_as: string, bytes: number, fields: Field[] }, bindings: Binding[] }
 *   & Record<string, unknown>} Manifest
 * @typedef {{ manifest: Manifest, source: string[], portableSource?: string[] }} WebKernel
 *
 * What a launch passes for one parameter.
 * @typedef {{ value: bigint, size: bigint, offset: bigint, binding?: GPUBufferBinding }} Passed
 */

/** @param {string} dtype */
export const bytesOf = (dtype) =>
  ["bool", "e4m3", "e5m2"].includes(dtype) ? 1 : Number(dtype.replace(/\D/g, "")) / 8;

/** @param {string} text */
export const fromBase64 = (text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0));

/** @param {number} x */
const bitsOf = (x) => new Uint32Array(Float32Array.of(x).buffer)[0];

/** @param {number} bits */
export const floatOf = (bits) => new Float32Array(Uint32Array.of(bits).buffer)[0];

/**
 * @param {GPUDevice} device
 * @param {Uint8Array} bytes
 * @param {number} usage
 */
function upload(device, bytes, usage) {
  const size = Math.max(16, Math.ceil(bytes.length / 16) * 16);
  const buffer = device.createBuffer({ size, usage, mappedAtCreation: true });
  new Uint8Array(buffer.getMappedRange()).set(bytes);
  buffer.unmap();
  return buffer;
}

/**
 * Copies a buffer that has the usage COPY_SRC to the host.
 * @param {GPUDevice} device
 * @param {GPUBuffer} buffer
 */
export async function read(device, buffer) {
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const copy = device.createBuffer({ size: buffer.size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(GPUMapMode.READ);
  const bytes = copy.getMappedRange().slice(0);
  copy.destroy();
  return bytes;
}

/**
 * @param {GPUDevice} device
 * @param {GPUCommandEncoder} encoder
 * @param {GPUComputePipeline} pipeline
 * @param {GPUBufferBinding[]} resources
 * @param {number} workgroups
 */
function dispatch(device, encoder, pipeline, resources, workgroups) {
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  const rows = Math.ceil(workgroups / device.limits.maxComputeWorkgroupsPerDimension);
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(Math.ceil(workgroups / rows), rows);
  pass.end();
}

/**
 * Whether the device fuses an fma and rounds integers to the nearest float. WGSL promises neither.
 * @param {GPUDevice} device
 */
async function roundsLikeAGpu(device) {
  const code = `
    @group(0) @binding(0) var<storage, read_write> x: array<u32, 8>;
    @compute @workgroup_size(1) fn main() {
      x[0] = bitcast<u32>(fma(bitcast<f32>(x[0]), bitcast<f32>(x[1]), bitcast<f32>(x[2])));
      for (var k = 1; k < 4; k++) { x[k] = bitcast<u32>(f32(x[k + 2])); }
      for (var k = 4; k < 6; k++) { x[k] = bitcast<u32>(f32(bitcast<i32>(x[k + 2]))); }
    }`;
  const factors = [1 + 2 ** -12, 1 + 2 ** -12, -1 - 2 ** -11];
  const integers = [0x1000001, 0x1000003, 0x80000081, 0x1000003, -0x1000003];
  const expected = [2 ** -24, ...integers].map(bitsOf);
  const words = Uint32Array.from([...factors.map(bitsOf), ...integers]);
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
  const buffer = upload(device, new Uint8Array(words.buffer), usage);
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  const encoder = device.createCommandEncoder();
  dispatch(device, encoder, pipeline, [{ buffer }], 1);
  device.queue.submit([encoder.finish()]);
  const found = new Uint32Array(await read(device, buffer));
  buffer.destroy();
  return expected.every((bits, k) => bits === found[k]);
}

/**
 * For each form of a distribution's parameter, what gives its bits. A fill's module adds them.
 * @type {Record<string, (x: number) => bigint>}
 */
const conversions = {};

/**
 * @param {number | bigint} x
 * @param {Range} range
 */
function isInside(x, { low, high, excludes_low, is_whole }) {
  const [least, most] = [low ?? -Infinity, high ?? Infinity].map((bound) => {
    return typeof bound === "string" ? BigInt(bound) : bound;
  });
  const isAbove = excludes_low ? x > least : x >= least;
  return isAbove && x <= most && (!is_whole || Number.isInteger(Number(x)));
}

/**
 * @param {Parameter} parameter
 * @param {unknown} given
 */
function scalarBits({ id, dtype, from = id, form, range }, given) {
  if (!["number", "bigint", "boolean"].includes(typeof given)) {
    throw new TypeError(`${from} must be a number`);
  }
  const x = Number(given);
  if (range && !isInside(typeof given === "bigint" ? given : x, range)) {
    throw new RangeError(`${from} must be ${range.text}, not ${given}`);
  }
  if (dtype === "f32" && Number.isFinite(x) && !Number.isFinite(Math.fround(x))) {
    throw new RangeError(`${from} is ${given}, which f32 cannot hold`);
  }
  if (form && (dtype === "f32" || form === "fraction")) {
    if (!conversions[form]) {
      throw new Error(`this module cannot convert ${from}; use one that a fill was exported with`);
    }
    return conversions[form](x);
  }
  if (dtype === "f32") {
    return BigInt(bitsOf(x));
  }
  if (typeof given === "number" && !Number.isSafeInteger(given)) {
    throw new RangeError(`${from} must be a whole number below 2^53 or a bigint, not ${given}`);
  }
  const whole = BigInt(/** @type {number | bigint | boolean} */ (given));
  const width = dtype === "bool" ? 1 : 8 * bytesOf(dtype);
  const asDtype = dtype.startsWith("i") ? BigInt.asIntN : BigInt.asUintN;
  if (!form && asDtype(width, whole) !== whole) {
    throw new RangeError(`${from} is ${given}, which ${dtype} cannot hold`);
  }
  return BigInt.asUintN(width, whole);
}

/**
 * @param {GPUDevice} device
 * @param {Parameter} parameter
 * @param {GPUBuffer | Slice} given
 * @returns {Passed}
 */
function passBuffer(device, { id, dtype }, given) {
  const width = bytesOf(dtype);
  /** @type {Slice} */
  const slice = "buffer" in given ? given : { buffer: given };
  const { buffer, offset = 0, size = Math.floor(buffer.size / width) - offset } = slice;
  const end = Math.ceil(((offset + size) * width) / 4) * 4;
  if (![offset, size].every((n) => Number.isInteger(n) && n >= 0) || end > buffer.size) {
    throw new RangeError(`${id} must lie inside whole words of its ${buffer.size} bytes`);
  }
  const skipped = (offset * width) % device.limits.minStorageBufferOffsetAlignment;
  const start = offset * width - skipped;
  if (end - start > device.limits.maxStorageBufferBindingSize) {
    throw new RangeError(`${id} is more than this device binds at once; launch on slices of it`);
  }
  const binding = size > 0 ? { buffer, offset: start, size: end - start } : undefined;
  return { value: 0n, size: BigInt(size), offset: BigInt(skipped / width), binding };
}

/**
 * Beyond its engine's limits, a fill would repeat other values.
 * @param {LaunchRule} launch
 * @param {Map<string, Passed>} passed
 */
function checkEngineLimits({ rule, last_stream, last_index = String(2n ** 64n - 1n) }, passed) {
  const stream = passed.get("stream")?.value ?? 0n;
  if (last_stream !== undefined && stream > BigInt(last_stream)) {
    throw new RangeError(`this engine has no stream ${stream}: its last is ${last_stream}`);
  }
  const size = passed.get("out")?.size ?? 0n;
  const last = (passed.get("first")?.value ?? 0n) + size - 1n;
  if (rule === "tiles" && size > 0n && last > BigInt(last_index)) {
    throw new RangeError(`a stream ends at the index ${last_index}; go on in another stream`);
  }
}

/**
 * The workgroups along each axis.
 * @param {LaunchRule} launch
 * @param {Map<string, Passed>} passed
 * @param {number | number[] | undefined} invocations
 */
function gridFor({ rule, tile = 1, workgroups = 0, workgroup_shape }, passed, invocations) {
  if (rule === "tiles") {
    const skipped = (passed.get("first")?.value ?? 0n) % BigInt(tile);
    const size = passed.get("out")?.size ?? 0n;
    return [size > 0n ? Math.ceil(Number(skipped + size) / tile) : 0, 1, 1];
  }
  if (rule === "preset") {
    return [workgroups, 1, 1];
  }
  if (invocations === undefined) {
    throw new TypeError("say how many invocations to run, after the arguments");
  }
  return workgroup_shape.map((size, axis) => Math.ceil(([invocations].flat()[axis] ?? 1) / size));
}

/**
 * @param {Manifest} manifest
 * @param {Map<string, Passed>} passed
 * @param {number} workgroups
 */
function packArguments(manifest, passed, workgroups) {
  const words = new Uint32Array(manifest.arguments.bytes / 4);
  for (const { offset, bytes, holds, of = "" } of manifest.arguments.fields) {
    const own = passed.get(of)?.[/** @type {"value" | "size" | "offset"} */ (holds)];
    const bits = holds === "workgroups" ? BigInt(workgroups) : (own ?? 0n);
    for (let k = 0; k < bytes / 4; ++k) {
      words[offset / 4 + k] = Number(BigInt.asUintN(32, bits >> BigInt(32 * k)));
    }
  }
  return new Uint8Array(words.buffer);
}

/**
 * @param {GPUDevice} device
 * @param {Manifest} manifest
 * @param {string[]} lines
 */
function compile(device, manifest, lines) {
  const visibility = GPUShaderStage.COMPUTE;
  const entries = manifest.bindings.map(({ binding, type }) => {
    return { binding, visibility, buffer: { type } };
  });
  const bindGroupLayouts = [device.createBindGroupLayout({ entries })];
  const module = device.createShaderModule({ code: lines.join("\n") });
  return device.createComputePipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts }),
    compute: { module, entryPoint: manifest.entry_point },
  });
}

/**
 * @param {GPUDevice} device
 * @param {WebKernel} kernel
 * @returns {Promise<Kernel<Record<string, unknown>>>}
 */
export async function loadKernel(device, { manifest, source, portableSource }) {
  if (manifest.format !== "variate-export" || manifest.version !== 1) {
    throw new Error(
      `this is version ${manifest.version} of ${manifest.format}, and this module reads version 1 ` +
        "of variate-export; load it with the module that was exported with it",
    );
  }
  const lines = portableSource && !(await roundsLikeAGpu(device)) ? portableSource : source;
  const pipeline = await compile(device, manifest, lines);
  const store = (text = "") => upload(device, fromBase64(text), GPUBufferUsage.STORAGE);
  // A binding cannot be empty, so each has something to fall back on.
  const ownBuffers = manifest.bindings.map(({ of, base64 }) => {
    return store(base64 ?? manifest.parameters.find(({ id }) => id === of)?.preset?.base64);
  });
  const known = manifest.parameters.map(({ id, from }) => from ?? id);
  const open = new Set(known.filter((_, k) => !manifest.parameters[k].is_fixed));

  /**
   * @param {Parameter} parameter
   * @param {unknown} given
   * @returns {Passed}
   */
  function pass(parameter, given) {
    const { id, kind, preset, is_fixed } = parameter;
    if (is_fixed && given !== undefined) {
      if (kind !== "scalar" || scalarBits(parameter, given) !== BigInt(preset?.bits ?? 0)) {
        throw new RangeError(`${id} is fixed in this export; leave it out, or export again`);
      }
    }
    if (kind !== "scalar" && given) {
      const slice = passBuffer(device, parameter, /** @type {GPUBuffer | Slice} */ (given));
      if (manifest.launch.rule === "preset" && Number(slice.size) !== preset?.size) {
        throw new RangeError(`${id} must have ${preset?.size} elements; export for another size`);
      }
      return slice;
    }
    if (given !== undefined && kind === "scalar") {
      return { value: scalarBits(parameter, given), size: 0n, offset: 0n };
    }
    if (!(preset?.bits ?? preset?.base64) && parameter.workgroups_along === undefined) {
      throw new TypeError(`the argument ${id} is missing`);
    }
    return { value: BigInt(preset?.bits ?? 0), size: BigInt(preset?.size ?? 0), offset: 0n };
  }

  /** @type {Kernel<Record<string, unknown>>["encode"]} */
  function encode(encoder, given, invocations) {
    const unknown = Object.keys(given).find((name) => !known.includes(name));
    if (unknown !== undefined) {
      throw new TypeError(`there is no argument ${unknown}; choose from ${[...open]}`);
    }
    if (invocations !== undefined && manifest.launch.rule !== "grid") {
      throw new TypeError("a fill works out its own invocations; leave them out");
    }
    const passed = new Map(manifest.parameters.map((p, k) => [p.id, pass(p, given[known[k]])]));
    checkEngineLimits(manifest.launch, passed);
    const grid = gridFor(manifest.launch, passed, invocations);
    for (const { id, workgroups_along: axis } of manifest.parameters) {
      if (axis !== undefined && manifest.launch.rule === "grid") {
        passed.set(id, { value: BigInt(grid[axis]), size: 0n, offset: 0n });
      }
    }
    const workgroups = grid[0] * grid[1] * grid[2];
    if (workgroups > 0) {
      const resources = manifest.bindings.map(({ of = "" }, k) => {
        return passed.get(of)?.binding ?? { buffer: ownBuffers[k] };
      });
      const words = packArguments(manifest, passed, workgroups);
      resources[0] = { buffer: upload(device, words, GPUBufferUsage.UNIFORM) };
      dispatch(device, encoder, pipeline, resources, workgroups);
    }
  }

  return {
    isPortable: lines === portableSource,
    encode,
    run(given, invocations) {
      const encoder = device.createCommandEncoder();
      encode(encoder, given, invocations);
      device.queue.submit([encoder.finish()]);
    },
  };
}

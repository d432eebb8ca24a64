import { bytesOf, floatOf, fromBase64, loadKernel, read } from "./launch.js";

/**
 * The launches of a fill. A scalar is given as its bits, in decimal.
 * @typedef {{ memory: number, offset: number, size: number, base64: string }} GivenBuffer
 * @typedef {{ kernel: number, invocations: number, given: (string | GivenBuffer)[] }} Launch
 * @typedef {{ kernels: import("./launch.js").WebKernel[], launches: Launch[] }} Work
 */

/**
 * @param {string} dtype
 * @param {bigint} bits
 */
function scalarOf(dtype, bits) {
  if (dtype === "f32") {
    return floatOf(Number(bits));
  }
  return dtype.startsWith("i") ? BigInt.asIntN(8 * bytesOf(dtype), bits) : bits;
}

/**
 * A buffer for each memory that the launches use, with what it holds before them.
 * @param {GPUDevice} device
 * @param {Work} work
 */
function allocate(device, { kernels, launches }) {
  const uses = launches.flatMap(({ kernel, given }) =>
    given.flatMap((use, k) => {
      const width = bytesOf(kernels[kernel].manifest.parameters[k].dtype);
      return typeof use === "string" ? [] : [{ ...use, width }];
    }),
  );
  /** @type {GPUBuffer[]} */
  const buffers = [];
  for (const memory of new Set(uses.map((use) => use.memory))) {
    const own = uses.filter((use) => use.memory === memory);
    const end = Math.max(...own.map(({ offset, size, width }) => (offset + size) * width));
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
    const size = Math.ceil(end / 4) * 4;
    const buffer = device.createBuffer({ size, usage, mappedAtCreation: true });
    const [{ base64, offset, width }] = own;
    new Uint8Array(buffer.getMappedRange()).set(fromBase64(base64), offset * width);
    buffer.unmap();
    buffers[memory] = buffer;
  }
  return buffers;
}

/**
 * Runs the launches. The first argument of the last one is the output.
 * @param {GPUDevice} device
 * @param {Work} work
 */
export async function replay(device, work) {
  const buffers = allocate(device, work);
  const loaded = await Promise.all(work.kernels.map((kernel) => loadKernel(device, kernel)));
  for (const { kernel, invocations, given } of work.launches) {
    const named = work.kernels[kernel].manifest.parameters.map(({ id, dtype }, k) => {
      const own = given[k];
      const isScalar = typeof own === "string";
      return [
        id,
        isScalar ? scalarOf(dtype, BigInt(own)) : { ...own, buffer: buffers[own.memory] },
      ];
    });
    loaded[kernel].run(Object.fromEntries(named), invocations);
  }
  const output = /** @type {GivenBuffer} */ (work.launches.at(-1)?.given[0]);
  return {
    bytes: await read(device, buffers[output.memory]),
    isPortable: loaded.some((kernel) => kernel.isPortable),
  };
}

import { byId, element, fillDefinitions, withCommas } from "./dom.js";
import { bytesOf, floatOf, fromBase64 } from "./launch.js";
import { replay } from "./replay.js";

/** @param {number} bits */
function halfOf(bits) {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const finite = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return (bits >> 15 ? -1 : 1) * (exponent === 31 ? NaN : finite);
}

/**
 * Its fields fit those of an f16, whose exponent's bias is 8 more.
 * @param {number} bits
 */
function e4m3Of(bits) {
  const magnitude = bits & 127;
  return magnitude === 127 ? NaN : halfOf(((bits & 128) << 8) | (magnitude << 7)) * 2 ** 8;
}

/** @type {Record<string, (view: DataView, at: number) => number | bigint>} */
const readers = {
  bool: (view, at) => view.getUint8(at),
  u8: (view, at) => view.getUint8(at),
  i8: (view, at) => view.getInt8(at),
  u16: (view, at) => view.getUint16(at, true),
  i16: (view, at) => view.getInt16(at, true),
  u32: (view, at) => view.getUint32(at, true),
  i32: (view, at) => view.getInt32(at, true),
  u64: (view, at) => view.getBigUint64(at, true),
  i64: (view, at) => view.getBigInt64(at, true),
  f16: (view, at) => halfOf(view.getUint16(at, true)),
  bf16: (view, at) => floatOf(view.getUint16(at, true) << 16),
  f32: (view, at) => view.getFloat32(at, true),
  f64: (view, at) => view.getFloat64(at, true),
  e4m3: (view, at) => e4m3Of(view.getUint8(at)),
  e5m2: (view, at) => halfOf(view.getUint8(at) << 8),
};

/**
 * The finite values, in rising order.
 * @param {Uint8Array} bytes
 * @param {string} dtype
 */
function sortedValues(bytes, dtype) {
  const view = new DataView(bytes.buffer);
  const width = bytesOf(dtype);
  const valueAt = (/** @type {number} */ k) => Number(readers[dtype](view, k * width));
  const values = Float64Array.from({ length: bytes.length / width }, (_, k) => valueAt(k));
  return values.filter(Number.isFinite).sort();
}

/**
 * With enough digits to tell it from a number that is `step` away.
 * @param {number} x
 * @param {number} step
 */
function brief(x, step = 0) {
  const isPlain = x === 0 || (Math.abs(x) >= 1e-3 && Math.abs(x) < 1e6);
  const [own, least] = [x, step].map((each) => Math.floor(Math.log10(Math.abs(each))));
  const needed = Number.isFinite(own - least) ? own - least + 1 : 0;
  const rounded = Number(x.toPrecision(Math.min(Math.max(needed, isPlain ? 4 : 2), 17)));
  return isPlain ? `${rounded}` : rounded.toExponential();
}

/**
 * Equal bins over all but the far tails. Integers get bins of an integer width.
 * @param {Float64Array} sorted
 */
function chooseBins(sorted) {
  const most = 56;
  const isWhole = sorted.every(Number.isSafeInteger);
  const allFit = isWhole && (sorted.at(-1) ?? 0) - sorted[0] < most;
  const tail = allFit ? 0 : Math.floor(sorted.length / 1000);
  const low = sorted[tail] ?? 0;
  const span = (sorted.at(-1 - tail) ?? 0) - low;
  if (span === 0 || isWhole) {
    const width = Math.ceil((span + 1) / most);
    return { start: low - 0.5, width, count: Math.ceil((span + 1) / width), isWhole: true };
  }
  return { start: low, width: span / most, count: most, isWhole: false };
}

/** @typedef {ReturnType<typeof chooseBins>} Bins */

/**
 * @param {Float64Array} values
 * @param {Bins} bins
 */
function countInBins(values, { start, width, count }) {
  const counts = new Array(count).fill(0);
  for (const x of values) {
    const bin = Math.floor((x - start) / width);
    if (bin >= 0 && bin < count) {
      counts[bin] += 1;
    }
  }
  return counts;
}

/**
 * Labels at round numbers.
 * @param {Bins} bins
 */
function axisFor({ start, width, count, isWhole }) {
  const span = width * count;
  const decade = 10 ** Math.floor(Math.log10(span / 5));
  const round = [1, 2, 5, 10].map((k) => k * decade).find((k) => span / k <= 6.5) ?? span;
  const step = isWhole ? Math.max(round, 1) : round;
  const axis = element("div", { className: "axis" });
  const addLabel = (text = "", share = 0) => {
    axis.appendChild(element("span", {}, text)).style.left = `${100 * share}%`;
  };
  if (count === 1) {
    addLabel(brief(start + 0.5), 0.5);
    return axis;
  }
  for (let k = 0; k < 7; ++k) {
    const x = (Math.ceil(start / step) + k) * step;
    if (x <= start + span) {
      addLabel(brief(x, step), (x - start) / span);
    }
  }
  return axis;
}

/**
 * Draws bars for the CPU's values, and returns the function that outlines another run's over them.
 * @param {Float64Array} sorted
 */
function plot(sorted) {
  const bins = chooseBins(sorted);
  const counts = countInBins(sorted, bins);
  const top = Math.max(1, ...counts);
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  svg.setAttribute("viewBox", `0 ${-top} ${bins.count} ${top}`);
  svg.setAttribute("preserveAspectRatio", "none");
  const [bars, outline] = ["cpu", "browser"].map((name) => {
    const path = svg.appendChild(document.createElementNS(space, "path"));
    path.setAttribute("class", name);
    return path;
  });
  bars.setAttribute("d", counts.map((n, k) => `M${k + 0.08} 0v${-n}h0.84V0z`).join(""));
  byId("plot").append(svg, axisFor(bins));
  return (/** @type {Float64Array | undefined} */ values) => {
    const steps = values && countInBins(values, bins).map((n) => `V${-n}h1`);
    outline.setAttribute("d", steps ? `M0 0${steps.join("")}V0` : "");
  };
}

/** @param {Float64Array} sorted */
function showMoments(sorted) {
  const mean = sorted.reduce((sum, x) => sum + x / sorted.length, 0);
  // Squares of the values themselves might overflow or vanish.
  const unit = Math.max(-sorted[0], sorted.at(-1) ?? 0) || 1;
  const squares = sorted.reduce((sum, x) => sum + (x / unit - mean / unit) ** 2, 0);
  const deviation = sorted[0] === sorted.at(-1) ? 0 : unit * Math.sqrt(squares / sorted.length);
  fillDefinitions(byId("moments"), [
    ["values made on the CPU", withCommas(sorted.length)],
    ["mean", brief(mean, deviation / 10)],
    ["sd", brief(deviation)],
    ["min", brief(sorted[0] ?? NaN, deviation / 10)],
    ["max", brief(sorted.at(-1) ?? NaN, deviation / 10)],
  ]);
}

/**
 * The output of a fill, and what made it.
 * @param {import("./replay.js").Work} work
 * @param {number} size In bytes.
 */
async function runInBrowser(work, size) {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) {
    throw new Error("This browser has no WebGPU, or has it turned off.");
  }
  const device = await adapter.requestDevice();
  try {
    device.pushErrorScope("validation");
    const { bytes, isPortable } = await replay(device, work);
    const error = await device.popErrorScope();
    if (error) {
      throw new Error(error.message);
    }
    const name = `${adapter.info.vendor} ${adapter.info.architecture}`.trim() || "this device";
    const remark = isPortable ? ", with fma in software: it rounds unlike a GPU" : "";
    const isFast = work.kernels[0].manifest.math === "fast";
    const excuse = isFast ? " Fast math gives up equal last bits." : "";
    return {
      bytes: new Uint8Array(bytes.slice(0, size)),
      detail: `Run on ${name}${remark}.${excuse}`,
    };
  } finally {
    device.destroy();
  }
}

/**
 * @param {string} state
 * @param {string} headline
 * @param {string} detail
 */
function showVerdict(state, headline, detail) {
  byId("verdict").dataset.state = state;
  byId("verdict").replaceChildren(element("strong", {}, headline), detail);
}

/**
 * Shows the CPU's samples, and returns the function that says what the button runs, or
 * why it cannot.
 * @param {{ dtype: string, base64: string }} samples
 */
export function setUpSamples({ dtype, base64 }) {
  const expected = fromBase64(base64);
  const sorted = sortedValues(expected, dtype);
  const outline = plot(sorted);
  const button = /** @type {HTMLButtonElement} */ (byId("run"));
  showMoments(sorted);
  byId("samples").hidden = false;

  /** @param {{ bytes: Uint8Array, detail: string }} result */
  function compare({ bytes, detail }) {
    const wrong = bytes.filter((byte, k) => byte !== expected[k]).length;
    const all = withCommas(expected.length);
    outline(sortedValues(bytes, dtype));
    if (wrong === 0) {
      showVerdict("equal", `✓ All ${all} bytes equal the CPU’s`, detail);
    } else {
      showVerdict("different", `${withCommas(wrong)} of ${all} bytes differ`, detail);
    }
  }

  // A run that ends after the kernel has changed says nothing of the new one.
  let turn = 0;
  return (/** @type {import("./replay.js").Work | { problem: string }} */ work) => {
    const ownTurn = ++turn;
    outline(undefined);
    button.disabled = "problem" in work;
    if ("problem" in work) {
      showVerdict("unable", "", `It cannot run here: ${work.problem}.`);
      return;
    }
    showVerdict("ready", "", "It runs the WGSL, and compares every byte with the CPU’s.");
    button.onclick = async () => {
      button.disabled = true;
      showVerdict("running", "", "Running… Without a GPU, compiling it can take minutes.");
      const show = await runInBrowser(work, expected.length).then(
        (result) => () => compare(result),
        (error) => () => showVerdict("failed", "It did not run", error.message),
      );
      if (ownTurn === turn) {
        show();
        button.disabled = false;
      }
    };
  };
}

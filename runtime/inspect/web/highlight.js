import { element } from "./dom.js";

/** @param {string} list */
const anyOf = (list) => `\\b(?:${list.split(" ").join("|")})\\b`;

const numberPattern = String.raw`(?<![\w%$.])\$?-?\d(?:[\w.]|(?<=[ep])[-+])*`;
const scalarTypes =
  "bool bf16 e4m3 e5m2 [iuf](?:1|8|16|32|64) float double half void int short long";
const lineType = String.raw`(?:[iuf]\d+|bf16|e\dm\d)x\d+`;

/**
 * One pattern whose named groups are the classes of page.css. The first that matches wins.
 * @param {Record<string, string>} classes
 */
function grammar(classes) {
  const all = Object.entries({ ...classes, number: numberPattern });
  return new RegExp(all.map(([name, pattern]) => `(?<${name}>${pattern})`).join("|"), "g");
}

const cLike = grammar({
  comment: "//.*",
  keyword: `[@#]\\w+|${anyOf(
    "fn let var const struct return if else for while loop break true false template class using " +
      "namespace extern inline asm volatile auto sizeof alignas typedef __device__ __global__ " +
      "__shared__ __forceinline__ function kernel table shared",
  )}`,
  type: anyOf(`${scalarTypes} ${lineType} vec[234][iuf]? array atomic Line unsigned signed char`),
  call: String.raw`\b[A-Za-z_]\w*(?=\(|<\w)|(?<=^ *%\S+ \S+ = )\w+`,
});

/** @param {string} comment */
const assemblyLike = (comment) =>
  grammar({
    comment: `${comment}.*`,
    keyword: String.raw`(?<=^\s*(?:@!?%p\d+ |%\S+ = )?)[A-Za-z.][\w.]*(?![\w.]*:)`,
    call: String.raw`^\S+:|@[\w.]+|\$L\w+|\.L\w+`,
    type: `%?${anyOf(`${scalarTypes} ptr label`)}|\\b[sv](?:\\d+|\\[[\\d:]+\\])|%[xyz]mm\\d+`,
  });

/**
 * `entry` finds the line at which the kernel itself starts.
 * @type {Record<string, { title: string, grammar: RegExp, entry: RegExp }>}
 */
export const languages = {
  wgsl: { title: "WGSL", grammar: cLike, entry: /^@compute / },
  cuda: { title: "CUDA", grammar: cLike, entry: /^extern "C" __global__ / },
  ptx: { title: "PTX", grammar: assemblyLike("//"), entry: /^\.visible \.entry / },
  hip: { title: "HIP", grammar: cLike, entry: /^extern "C" __global__ / },
  amdgcn: { title: "AMD assembly", grammar: assemblyLike(";"), entry: /^\w+_kernel:/ },
  "spirv-asm": { title: "SPIR-V", grammar: assemblyLike(";"), entry: /^\S+ = OpFunction %void / },
  llvm: { title: "LLVM IR", grammar: assemblyLike(";"), entry: /^define void @variate_kernel/ },
  asm: { title: "CPU assembly", grammar: assemblyLike("#"), entry: /^variate_kernel:/ },
  ir: { title: "Variate IR", grammar: cLike, entry: /^kernel / },
};

/**
 * One line, as text and coloured spans.
 * @param {string} line
 * @param {RegExp} pattern
 */
export function highlight(line, pattern) {
  /** @type {(Node | string)[]} */
  const pieces = [];
  let done = 0;
  for (const match of line.matchAll(pattern)) {
    const [className] = Object.entries(match.groups ?? {}).find(([, text]) => text) ?? [];
    pieces.push(line.slice(done, match.index), element("span", { className }, match[0]));
    done = match.index + match[0].length;
  }
  return [...pieces, line.slice(done)];
}

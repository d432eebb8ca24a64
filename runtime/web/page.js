import { byId, element, fillDefinitions } from "./dom.js";
import { setUpPanes } from "./panes.js";
import { setUpSamples } from "./samples.js";

/**
 * @typedef {object} Variant
 * @property {string[][]} settings Pairs of a name and a value.
 * @property {Record<string, import("./panes.js").Listing>} listings
 * @property {{ manifest: import("./launch.js").Manifest, source: number[],
 *   portableSource?: number[], problem?: string }} [web]
 */

/**
 * @type {import("./panes.js").Pools & { title: string, summary: string, facts: string[][],
 *   variants: Variant[], samples?: { dtype: string, base64: string } }}
 */
const data = JSON.parse(byId("data").textContent);

/**
 * The kernel to run in the browser, or why there is none.
 * @param {Variant} variant
 */
function webKernelOf({ web }) {
  if (!web || web.problem) {
    return web?.problem ?? "this fill takes more than one launch, or keeps state between them";
  }
  const textOf = (/** @type {number} */ number) => data.lines[number];
  const { manifest, source, portableSource } = web;
  return { manifest, source: source.map(textOf), portableSource: portableSource?.map(textOf) };
}

/**
 * Of the variants with that value for a setting, the one most like `present`.
 * @param {Variant} present
 * @param {number} setting
 * @param {string} value
 */
function nearestVariant(present, setting, value) {
  const likeness = (/** @type {Variant} */ { settings }) =>
    settings.filter(([, own], k) => own === present.settings[k][1]).length;
  const candidates = data.variants.filter(({ settings }) => settings[setting][1] === value);
  return candidates.sort((a, b) => likeness(b) - likeness(a))[0];
}

/**
 * Makes a row of buttons for each setting, and calls `show` with each variant that they choose.
 * @param {(variant: Variant) => void} show
 */
function setUpSettings(show) {
  let present = data.variants[0];
  const rows = present.settings.map(([name], setting) => {
    const values = [...new Set(data.variants.map(({ settings }) => settings[setting][1]))];
    values.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const buttons = values.map((value) => {
      const onclick = () => choose(nearestVariant(present, setting, value));
      return element("button", { type: "button", value, onclick }, value);
    });
    byId("settings").append(element("fieldset", {}, element("legend", {}, name), ...buttons));
    return buttons;
  });

  /** @param {Variant} variant */
  function choose(variant) {
    present = variant;
    rows.forEach((buttons, setting) => {
      for (const button of buttons) {
        button.setAttribute("aria-pressed", `${button.value === variant.settings[setting][1]}`);
      }
    });
    show(variant);
  }
  choose(present);
}

document.title = `${data.title} · Variate`;
byId("title").textContent = data.title;
byId("summary").textContent = data.summary;
fillDefinitions(byId("facts"), data.facts);

const hasWgsl = !data.variants[0].listings.wgsl.problem;
const showListings = setUpPanes(data, [hasWgsl ? "wgsl" : "ir", "cuda"]);
const offerRun = data.samples && setUpSamples(data.samples);
setUpSettings((variant) => {
  showListings(variant.listings);
  offerRun?.(webKernelOf(variant));
});

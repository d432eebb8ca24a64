import { recall, remember } from "./address.js";
import { byId, element, fillDefinitions } from "./dom.js";
import { setUpPanes } from "./panes.js";
import { setUpSamples } from "./samples.js";
import { unpack } from "./unpack.js";

/**
 * @typedef {object} Variant
 * @property {string[][]} settings Pairs of a name and a value.
 * @property {Record<string, import("./pane.js").Listing>} listings
 * @property {import("./replay.js").Work | { problem: string }} work
 */

/**
 * @type {{ title: string, summary: string, facts: string[][], variants: Variant[],
 *   statements: import("./panes.js").Statement[], samples?: { dtype: string, base64: string } }}
 */
const data = JSON.parse(unpack(byId("data").textContent));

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
  const recalled = recall("setting");
  const isRecalled = (/** @type {Variant} */ { settings }) =>
    settings.every(([, value], k) => value === recalled[k]);
  let present = data.variants.find(isRecalled) ?? data.variants[0];
  const rows = present.settings.map(([name], setting) => {
    const values = [...new Set(data.variants.map(({ settings }) => settings[setting][1]))];
    values.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const buttons = values.map((value) => {
      const onclick = () => {
        choose(nearestVariant(present, setting, value));
        remember(
          "setting",
          present.settings.map(([, own]) => own),
        );
      };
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
const showListings = setUpPanes(data.statements, [hasWgsl ? "wgsl" : "ir", "cuda"]);
const offerRun = data.samples && setUpSamples(data.samples);
setUpSettings((variant) => {
  showListings(variant.listings);
  offerRun?.(variant.work);
});

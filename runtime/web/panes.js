import { byId, element, withCommas } from "./dom.js";
import { highlight, languages } from "./highlight.js";

/**
 * Its lines and their origins are numbers in the page's pools.
 * @typedef {{ lines?: number[], origins?: number[][], problem?: string }} Listing
 * @typedef {{ lines: string[], origins: { place: string, statement: string }[] }} Pools
 */

/** One listing, and the choice of its target. */
class Pane {
  /** @type {Map<number, HTMLElement[]>} */
  #linesFrom = new Map();
  /** @type {HTMLElement[]} */
  #marked = [];
  #text = "";
  #size = element("span");
  code = element("div", { className: "code", tabIndex: 0 });
  target = element("select", { ariaLabel: "Target" });

  /** @param {string} target */
  constructor(target) {
    for (const [value, { title }] of Object.entries(languages)) {
      this.target.append(element("option", { value, selected: value === target }, title));
    }
    const copy = element("button", { type: "button" }, "Copy");
    copy.onclick = async () => {
      const isCopied = await navigator.clipboard?.writeText(this.#text).then(
        () => true,
        () => false,
      );
      copy.textContent = isCopied ? "Copied" : "The browser refused";
    };
    copy.onblur = () => (copy.textContent = "Copy");
    const bar = element("div", { className: "bar" }, this.target, this.#size, copy);
    byId("panes").append(element("section", { className: "pane card" }, bar, this.code));
  }

  /**
   * @param {Listing} listing
   * @param {Pools} pools
   */
  show({ lines = [], origins = [], problem }, pools) {
    const { grammar } = languages[this.target.value];
    const all = element("div", { className: "lines" });
    this.#linesFrom.clear();
    lines.forEach((number, k) => {
      const line = element(
        "div",
        { className: "line" },
        ...highlight(pools.lines[number], grammar),
      );
      for (const origin of origins[k]) {
        line.dataset.origins = origins[k].join();
        this.#linesFrom.get(origin)?.push(line) ?? this.#linesFrom.set(origin, [line]);
      }
      all.append(line);
    });
    this.#text = lines.map((number) => `${pools.lines[number]}\n`).join("");
    this.code.replaceChildren(problem ? element("p", { className: "problem" }, problem) : all);
    const remark = this.#linesFrom.size > 0 ? "" : ", with no origins";
    this.#size.textContent = problem ? "" : `${withCommas(lines.length)} lines${remark}`;
  }

  /** @param {number | undefined} origin */
  mark(origin) {
    this.#marked.forEach((line) => line.classList.remove("marked"));
    this.#marked = this.#linesFrom.get(origin ?? -1) ?? [];
    this.#marked.forEach((line) => line.classList.add("marked"));
  }

  /** Scrolls to the first marked line, unless one is in sight. */
  reveal() {
    const { scrollTop, clientHeight } = this.code;
    const isSeen = (/** @type {HTMLElement} */ { offsetTop, offsetHeight }) =>
      offsetTop >= scrollTop && offsetTop + offsetHeight <= scrollTop + clientHeight;
    if (this.#marked.length > 0 && !this.#marked.some(isSeen)) {
      this.code.scrollTop = this.#marked[0].offsetTop - clientHeight / 3;
    }
  }
}

/**
 * Sets up two panes, and returns the function that gives them a kernel's listings.
 * @param {Pools} pools
 * @param {string[]} targets
 */
export function setUpPanes(pools, targets) {
  const panes = targets.map((target) => new Pane(target));
  /** @type {Record<string, Listing>} */
  let current = {};

  /** @param {number | undefined} origin */
  function mark(origin) {
    panes.forEach((pane) => pane.mark(origin));
    if (origin === undefined) {
      byId("origin").replaceChildren(
        "Point at a line to mark all that came from the same C++ statement. Click to go there.",
      );
      return;
    }
    const { place, statement } = pools.origins[origin];
    const quoted = element("code", {}, ...highlight(statement, languages.cuda.grammar));
    byId("origin").replaceChildren(element("b", {}, place), quoted);
  }

  /** @param {Event} event */
  function markLineUnder({ target }) {
    const line = /** @type {HTMLElement} */ (target).closest(".line");
    const origins = /** @type {HTMLElement | null} */ (line)?.dataset.origins;
    mark(origins === undefined ? undefined : parseInt(origins));
  }

  for (const pane of panes) {
    pane.target.onchange = () => pane.show(current[pane.target.value], pools);
    pane.code.onpointerover = markLineUnder;
    pane.code.onclick = (event) => {
      markLineUnder(event);
      panes.forEach((each) => each.reveal());
    };
  }
  return (/** @type {Record<string, Listing>} */ listings) => {
    current = listings;
    panes.forEach((pane) => pane.show(current[pane.target.value], pools));
    mark(undefined);
  };
}

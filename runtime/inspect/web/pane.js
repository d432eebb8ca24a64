import { element, withCommas } from "./dom.js";
import { highlight, languages } from "./highlight.js";

/**
 * A line is its text, and then the numbers of the statements that it came from, outermost first.
 * @typedef {[string, ...number[]]} Line
 * @typedef {{ lines?: Line[], problem?: string }} Listing
 */

/** One listing, and the choice of its target. Lines are known by their numbers, from 0. */
export class Pane {
  /** @type {Line[]} */
  lines = [];
  /** @type {number[]} */
  marked = [];
  /** @type {number | undefined} */
  current;
  /** @type {HTMLElement[]} */
  #rows = [];
  #size = element("span");
  code = element("div", { className: "code", tabIndex: 0, role: "group", ariaLabel: "Listing" });
  target = element("select", { ariaLabel: "Target" });
  entryButton = element("button", { type: "button", className: "entry" }, "Entry point");

  /**
   * @param {HTMLElement} parent
   * @param {string} target
   */
  constructor(parent, target) {
    for (const [value, { title }] of Object.entries(languages)) {
      this.target.append(element("option", { value, selected: value === target }, title));
    }
    const copy = element("button", { type: "button" }, "Copy");
    copy.onclick = async () => {
      const text = this.lines.map(([line]) => `${line}\n`).join("");
      const isCopied = await navigator.clipboard?.writeText(text).then(
        () => true,
        () => false,
      );
      copy.textContent = isCopied ? "Copied" : "The browser refused";
    };
    copy.onblur = () => (copy.textContent = "Copy");
    const bar = element(
      "div",
      { className: "bar" },
      this.target,
      this.#size,
      this.entryButton,
      copy,
    );
    parent.append(element("section", { className: "pane card" }, bar, this.code));
  }

  get language() {
    return languages[this.target.value];
  }

  get hasOrigins() {
    return this.lines.some((line) => line.length > 1);
  }

  get entry() {
    return this.lines.findIndex(([text]) => this.language.entry.test(text));
  }

  /** The lines that are wholly in sight. */
  get seen() {
    const { scrollTop, clientHeight } = this.code;
    return [...this.#rows.keys()].filter((k) => {
      const { offsetTop, offsetHeight } = this.#rows[k];
      return offsetTop >= scrollTop && offsetTop + offsetHeight <= scrollTop + clientHeight;
    });
  }

  /** @param {Listing} listing */
  show({ lines = [], problem }) {
    const all = element("div", { className: "lines" });
    this.lines = lines;
    this.marked = [];
    this.current = undefined;
    this.#rows = lines.map((line) => {
      const className = line.length > 1 ? "line traced" : "line";
      return all.appendChild(
        element("div", { className }, ...highlight(line[0], this.language.grammar)),
      );
    });
    this.code.replaceChildren(problem ? element("p", { className: "problem" }, problem) : all);
    this.entryButton.disabled = this.entry < 0;
    this.#size.textContent = problem ? "" : `${withCommas(lines.length)} lines`;
  }

  /**
   * It is -1 where there is no line.
   * @param {Event} event
   */
  lineUnder({ target }) {
    const row = /** @type {HTMLElement} */ (target).closest(".line");
    return this.#rows.indexOf(/** @type {HTMLElement} */ (row));
  }

  /** @param {number | undefined} statement */
  mark(statement) {
    this.marked.forEach((k) => this.#rows[k].classList.remove("marked"));
    this.marked = [...this.lines.keys()].filter((k) => this.lines[k].includes(statement ?? -1));
    this.marked.forEach((k) => this.#rows[k].classList.add("marked"));
  }

  /** @param {number | undefined} line */
  setCurrent(line) {
    this.#rows[this.current ?? -1]?.removeAttribute("aria-current");
    this.current = line;
    this.#rows[line ?? -1]?.setAttribute("aria-current", "true");
    this.#rows[line ?? -1]?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Puts a line near the top, where what follows it can be read.
   * @param {number} line
   */
  scrollTo(line) {
    this.code.scrollTop = this.#rows[line].offsetTop - this.code.clientHeight / 4;
  }

  /** Returns a marked line that is in sight, after scrolling to the first if there was none. */
  reveal() {
    const seen = this.seen.find((line) => this.marked.includes(line));
    if (seen === undefined && this.marked.length > 0) {
      this.scrollTo(this.marked[0]);
    }
    return seen ?? this.marked.at(0);
  }
}

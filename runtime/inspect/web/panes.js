import { recall, remember } from "./address.js";
import { byId, element, withCommas } from "./dom.js";
import { highlight, languages } from "./highlight.js";
import { Pane } from "./pane.js";

/** @typedef {{ place: string, text: string }} Statement */

/**
 * What a pane has of the marked statement.
 * @param {Pane} pane
 */
function tally({ language: { title }, lines, hasOrigins, marked }) {
  if (marked.length > 0) {
    return `${withCommas(marked.length)} ${marked.length === 1 ? "line" : "lines"} of ${title}.`;
  }
  return lines.length > 0 && !hasOrigins
    ? `No match in ${title}, whose lines do not lead back to the source.`
    : `No match in ${title}.`;
}

/** @param {Statement} statement */
function quote({ place, text }) {
  const code = element("code", {}, ...highlight(text, languages.cuda.grammar));
  return [element("b", {}, place), text ? code : "Its file was not found when this page was made."];
}

/**
 * Sets up two panes, and returns the function that gives them a kernel's listings.
 * @param {Statement[]} statements
 * @param {string[]} usualTargets
 */
export function setUpPanes(statements, usualTargets) {
  const panes = usualTargets.map((usual, k) => {
    const recalled = recall("target")[k];
    return new Pane(byId("panes"), Object.hasOwn(languages, recalled) ? recalled : usual);
  });
  /** @type {Record<string, import("./pane.js").Listing>} */
  let listings = {};
  /** @type {number | undefined} */
  let statement;
  // A line that was clicked, or reached by a key, keeps the mark wherever the pointer goes.
  let isHeld = false;

  /** @param {string} otherwise What to say if there is no statement. */
  function mark(otherwise = "Point at a line to see its statement. Click to keep the mark.") {
    panes.forEach((pane) => pane.mark(statement));
    const known = statements[statement ?? -1];
    byId("statement").replaceChildren(...(known ? quote(known) : [otherwise]));
    byId("matches").textContent = known ? [...new Set(panes.map(tally))].join(" ") : "";
  }

  /**
   * @param {Pane} pane
   * @param {number} line
   */
  function pointAt(pane, line) {
    statement = pane.lines[line][1];
    mark(
      pane.hasOrigins
        ? "No match: this line comes from no statement."
        : `No match: the lines of ${pane.language.title} do not lead back to the source.`,
    );
  }

  /**
   * @param {Pane} pane
   * @param {number} line
   */
  function hold(pane, line) {
    isHeld = true;
    pointAt(pane, line);
    panes.forEach((each) => each.setCurrent(each === pane ? line : undefined));
    panes.forEach((each) => each.reveal());
  }

  function release() {
    isHeld = false;
    statement = undefined;
    panes.forEach((pane) => pane.setCurrent(undefined));
    mark();
  }

  /** @param {Pane} pane */
  function goToEntry(pane) {
    pane.scrollTo(pane.entry);
    pane.setCurrent(pane.entry);
    pane.code.focus();
  }

  /** @param {Pane[]} changed */
  function show(changed) {
    changed.forEach((pane) => pane.show(listings[pane.target.value]));
    if (statement !== undefined) {
      mark();
      changed.forEach((pane) => pane.reveal());
    } else {
      release();
    }
  }

  /**
   * @param {Pane} pane
   * @returns {Record<string, () => void>}
   */
  function keysOf(pane) {
    const { current, lines, marked, seen } = pane;
    const other = panes[1 - panes.indexOf(pane)];
    const go = (line = 0) => hold(pane, Math.max(0, Math.min(line, lines.length - 1)));
    const step = (count = 0) => go(current === undefined ? seen[0] : current + count);
    const from = current ?? -1;
    return {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      PageDown: () => step(seen.length),
      PageUp: () => step(-seen.length),
      Home: () => go(0),
      End: () => go(lines.length),
      e: () => goToEntry(pane),
      n: () => pane.setCurrent(marked.find((line) => line > from) ?? marked[0] ?? current),
      Enter() {
        if (other.marked.length > 0) {
          isHeld = true;
          pane.setCurrent(undefined);
          other.code.focus();
          other.setCurrent(other.reveal());
        }
      },
    };
  }

  for (const pane of panes) {
    pane.target.onchange = () => {
      remember(
        "target",
        panes.map((each) => each.target.value),
      );
      show([pane]);
    };
    pane.entryButton.onclick = () => goToEntry(pane);
    pane.code.onpointerover = (event) => {
      const line = pane.lineUnder(event);
      if (!isHeld && line >= 0) {
        pointAt(pane, line);
      }
    };
    pane.code.onclick = (event) => {
      const line = pane.lineUnder(event);
      if (isHeld && line === pane.current) {
        release();
      } else if (line >= 0) {
        hold(pane, line);
      }
    };
    pane.code.onkeydown = (event) => {
      const action = keysOf(pane)[event.key];
      if (action && pane.lines.length > 0 && !(event.ctrlKey || event.metaKey || event.altKey)) {
        event.preventDefault();
        action();
      }
    };
  }
  addEventListener("keydown", ({ key }) => key === "Escape" && release());

  return (/** @type {typeof listings} */ next) => {
    listings = next;
    show(panes);
  };
}

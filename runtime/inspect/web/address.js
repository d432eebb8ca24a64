// What the reader chose is kept after the # of the page's address, so a reload or a link has it.

const choicesInAddress = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} name */
export const recall = (name) => choicesInAddress().getAll(name);

/**
 * @param {string} name
 * @param {string[]} values
 */
export function remember(name, values) {
  const choices = choicesInAddress();
  choices.delete(name);
  values.forEach((value) => choices.append(name, value));
  const address = new URL(location.href);
  address.hash = `${choices}`;
  history.replaceState(null, "", address);
}

/**
 * Undoes `pack` of explore/pack.hpp, which describes the format.
 * @param {string} packed
 */
export function unpack(packed) {
  /** @type {number[]} */
  const codes = [];
  let at = 0;

  /** @returns {number} */
  function readNumber() {
    const digit = packed.charCodeAt(at++) - "?".charCodeAt(0);
    return digit >= 32 ? digit - 32 + 32 * readNumber() : digit;
  }

  while (at < packed.length) {
    for (let count = readNumber(); count > 0; --count) {
      codes.push(packed.charCodeAt(at++));
    }
    const [length, distance] = [readNumber(), readNumber()];
    for (let k = 0; k < length; ++k) {
      codes.push(codes[codes.length - distance]);
    }
  }
  return new TextDecoder().decode(new Uint8Array(codes));
}

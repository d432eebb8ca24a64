import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/**
 * Imports a package from the folder that npm put it in, which VARIATE_TEST_TINT names.
 * @param {string} name
 */
export function importPackage(name) {
  const folder = process.env.VARIATE_TEST_TINT ?? "";
  return import(pathToFileURL(createRequire(join(folder, "index.js")).resolve(name)).href);
}

// Drives a page of the explorer in headless Chromium, and fails on what a user would not accept.
// usage: node browser.mjs CHROMIUM PAGE.html fill|unable|TITLE [SCREENSHOT_PREFIX]
// A "fill" must run with the CPU's bytes, an "unable" one must say why it cannot, and any other
// page must have that title.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

import { importPackage } from "./packages.mjs";

const [executablePath, file, expectation, screenshots] = process.argv.slice(2);
/** @type {import("puppeteer-core").PuppeteerNode} */
const puppeteer = (await importPackage("puppeteer-core")).default;
const browser = await puppeteer.launch({
  executablePath,
  pipe: true,
  args: [
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    // Chromium's sandbox refuses to start as root, as in a container.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ],
});
const page = await browser.newPage();
const url = pathToFileURL(file).href;
/** @type {string[]} */
const complaints = [];
page.on("pageerror", (error) => complaints.push(`${error}`));
page.on("console", (line) => line.type() === "error" && complaints.push(line.text()));
page.on("request", (request) => {
  if (request.url() !== url && !request.url().startsWith("data:")) {
    complaints.push(`it asked for ${request.url()}`);
  }
});

const left = ".pane:first-child";
const right = ".pane:last-child";
const textOf = (selector = "") => page.$eval(selector, (found) => found.textContent);
const count = (selector = "") => page.$$eval(selector, (all) => all.length);
const press = (setting = 0, value = "") =>
  page.click(`fieldset:nth-child(${setting + 1}) button[value="${value}"]`);

async function run() {
  await page.click("#run");
  await page.waitForSelector("#run:enabled", { timeout: 120_000 });
  const verdict = await textOf("#verdict");
  assert.match(verdict, /All [\d,]+ bytes equal/);
  console.log(verdict);
}

async function pointAt(text = "") {
  const lines = await page.$$(`${left} .line[data-origins]`);
  const texts = await Promise.all(lines.map((line) => line.evaluate((it) => it.textContent)));
  await lines[texts.findIndex((each) => each.includes(text))].click();
}

async function checkTargets() {
  const seen = new Set();
  for (const target of await page.$$eval(`${right} option`, (all) => all.map((it) => it.value))) {
    await page.select(`${right} select`, target);
    seen.add(await textOf(`${right} .code`));
    if ((await count(`${right} .problem`)) === 0) {
      assert.ok((await count(`${right} .keyword`)) > 0, `${target} is not highlighted`);
    }
  }
  assert.equal(seen.size, 9);
}

async function checkMarks() {
  await pointAt("0xcd9e8d57u");
  assert.match(await textOf("#origin"), /philox\.cpp:\d+/);
  for (const target of ["llvm", "spirv-asm", "ir", "cuda"]) {
    await page.select(`${right} select`, target);
    await page.hover("h1");
    await pointAt("0xcd9e8d57u");
    const marked = await count(`${right} .marked`);
    assert.ok(marked > 0 && marked < (await count(`${right} .line`)), target);
  }
  assert.match(await textOf(`${right} .marked`), /0xcd9e8d57u/);
}

async function checkFill() {
  assert.ok((await page.$eval("#plot .cpu", (bars) => bars.getBoundingClientRect().height)) > 50);
  const labels = await page.$$eval(".axis span", (all) => all.map((it) => it.textContent));
  assert.ok(labels.length > 1 && new Set(labels).size === labels.length, `${labels}`);
  await checkMarks();
  await run();
  await press(0, "8");
  await press(1, "2");
  assert.match(await textOf(`${left} .code`), /Line size 8, 16 values per thread, unroll 2/);
  assert.match(await textOf(`${right} .code`), /Line size 8, 16 values per thread, unroll 2/);
  assert.doesNotMatch(await textOf("#verdict"), /bytes equal/);
  await run();
}

/** The comparison must be able to fail, so the page is loaded again with one byte changed. */
async function checkDifference() {
  await page.evaluateOnNewDocument(() => {
    const parse = JSON.parse;
    JSON.parse = (text) => {
      const data = parse(text);
      data.samples.base64 = data.samples.base64.replace(/^./, (c = "") => (c === "A" ? "B" : "A"));
      return data;
    };
  });
  await page.reload();
  await page.click("#run");
  await page.waitForSelector('#verdict[data-state="different"]', { timeout: 120_000 });
  assert.match(await textOf("#verdict"), /^1 of [\d,]+ bytes differ/);
}

async function checkLooks() {
  const colours = new Set();
  for (const [name, value, width] of /** @type {const} */ ([
    ["light", "light", 1440],
    ["dark", "dark", 1440],
    ["narrow", "light", 390],
  ])) {
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
    await page.setViewport({ width, height: 860 });
    colours.add(await page.$eval("body", (body) => getComputedStyle(body).backgroundColor));
    assert.equal(await page.$eval("html", (html) => html.scrollWidth), width);
    assert.ok(
      (await page.$eval("html", (html) => html.scrollHeight)) <= (width > 800 ? 860 : 1600),
    );
    if (screenshots) {
      await pointAt("fma(");
      await page.screenshot({ path: `${screenshots}-${name}.png`, fullPage: true });
    }
  }
  assert.equal(colours.size, 2);
  await page.setViewport({ width: 1440, height: 860 });
}

try {
  await page.setViewport({ width: 1440, height: 860 });
  await page.goto(url);
  if (screenshots) {
    await run();
  }
  await checkLooks();
  await checkTargets();
  if (expectation === "fill") {
    await checkFill();
    await checkDifference();
  } else if (expectation === "unable") {
    assert.equal(await count("#run:disabled"), 1);
    assert.match(await textOf("#verdict"), /cannot run here: .*f64/);
  } else {
    assert.equal(await textOf("h1"), expectation);
    assert.equal(await textOf("legend"), expectation);
    assert.deepEqual([await count("script"), await count("img")], [2, 0]);
  }
  assert.deepEqual(complaints, []);
} finally {
  complaints.forEach((complaint) => console.error(complaint));
  await browser.close();
}

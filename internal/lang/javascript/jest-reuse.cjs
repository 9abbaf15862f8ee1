// A reporter that keeps Jest's process for more runs. Each test file still gets a new realm and new modules;
// what is saved is loading Jest, its compiler and its map of the files.
const { readFileSync, rmSync } = require('fs');

/** @typedef {{outputFile: string, globalSetup?: string, globalTeardown?: string, openHandlesTimeout?: number}} Config */

const loaded = require.cache;
const scratch = `${__dirname}/`;
const request = `${scratch}request`;
const folder = process.cwd();
// Jest never frees all of a finished file's realm.
const maxHeap = 600 << 20;

/** @type {Config | undefined} */
let config;

/** @param {string} name */
const packageOf = (name) => loaded[Object.keys(loaded).find((file) => file.endsWith(`/${name}/build/index.js`)) ?? '']?.exports;

/** What was loaded outside a test's realm is not loaded again, so a mutant of it would go unseen. */
function holdsProjectsCode() {
  const own = (/** @type {string} */ file) => !/\/node_modules\/|\.json$|(config|rc)\.[cm]?[jt]s$/.test(file);
  return Boolean(config?.globalSetup || config?.globalTeardown) || Object.keys(loaded).some((file) => !file.startsWith(scratch) && own(file));
}

function canStay() {
  return packageOf('jest-cli')?.run && !holdsProjectsCode() && process.cwd() === folder && process.memoryUsage().heapUsed < maxHeap;
}

/**
 * Has a function answer as before when its first argument is the same.
 * @param {any} owner
 * @param {string} name
 */
function remember(owner, name) {
  if (!owner?.[name]) return;
  const make = owner[name].bind(owner);
  const made = new Map();
  owner[name] = (/** @type {object} */ first, /** @type {unknown} */ more) => {
    const key = JSON.stringify(first);
    if (!made.has(key)) made.set(key, make(first, more));
    return made.get(key);
  };
}

/** A mutant changes what a file holds, and never the settings, which files there are, or their order. */
function keepProject() {
  remember(packageOf('jest-config'), 'readConfigs');
  remember(packageOf('jest-runtime')?.default, 'createHasteMap');
  remember(packageOf('jest-runtime')?.default, 'createResolver');
  const sequencer = packageOf('@jest/test-sequencer')?.default;
  if (sequencer) sequencer.prototype.cacheResults = () => {};
}

/** Jest's own modules still run in each realm, but are read and compiled once. */
function keepFramework() {
  const runtime = packageOf('jest-runtime')?.default.prototype;
  const { transformFile, createScriptFromCode } = runtime ?? {};
  if (!transformFile || !createScriptFromCode) return;
  const texts = new Map();
  const scripts = new Map();
  runtime.transformFile = function (/** @type {string} */ file, /** @type {{isInternalModule?: boolean} | undefined} */ options) {
    if (!options?.isInternalModule || !file.includes('/node_modules/')) return transformFile.call(this, file, options);
    if (!texts.has(file)) texts.set(file, transformFile.call(this, file, options));
    return texts.get(file);
  };
  runtime.createScriptFromCode = function (/** @type {string} */ text, /** @type {string} */ file) {
    // A script's import() stays bound to the realm that first compiled it.
    if (texts.get(file) !== text || text.includes('import(')) return createScriptFromCode.call(this, text, file);
    if (!scripts.has(file)) scripts.set(file, createScriptFromCode.call(this, text, file));
    return scripts.get(file);
  };
}

/**
 * @param {string} file
 * @returns {any} undefined until the file is whole
 */
function read(file) {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}

/** @returns {Promise<string[]>} */
async function nextArguments() {
  let words;
  while (!(words = read(request))) await new Promise((wake) => setTimeout(wake, 2));
  rmSync(request);
  return words;
}

/** It is called only once nothing that the tests started is still at work. */
async function afterRun() {
  const report = config && read(config.outputFile);
  const status = report?.success ? 0 : 1;
  if (!config || !report || !canStay()) {
    process.off('beforeExit', afterRun);
    // Jest has such a listener for each run, and any that failed would set the status.
    process.on('exit', () => (process.exitCode = status));
    return;
  }
  process.stdout.write(`\n::proofmill-ran ${status}\n`);
  const words = await nextArguments();
  const patient = config.openHandlesTimeout === undefined ? [] : ['--openHandlesTimeout=0'];
  await packageOf('jest-cli').run([...process.argv.slice(2), ...patient, ...words]);
}

module.exports = class Reporter {
  /** @param {Config} current */
  constructor(current) {
    if (!config) {
      keepProject();
      keepFramework();
      process.setMaxListeners(0).on('beforeExit', afterRun);
    }
    config = current;
  }

  /**
   * It stands in for Jest's own reporter, whose timers take longer than a small file's tests.
   * @param {{path: string}} file
   * @param {{failureMessage?: string | null}} result
   */
  onTestFileResult(file, result) {
    process.stdout.write(result.failureMessage ? `FAIL ${file.path}\n${result.failureMessage}\n` : `PASS ${file.path}\n`);
  }
};

// A reporter that keeps Jest's process for more runs. Each test file still gets a new realm and new modules;
// what is saved is loading Jest, its compiler and its map of the files.
import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

/** @typedef {{outputFile: string, globalSetup?: string, globalTeardown?: string, openHandlesTimeout?: number}} Config */

const loaded = createRequire(import.meta.url).cache;
const scratch = fileURLToPath(new URL('.', import.meta.url));
const request = `${scratch}request`;
const folder = process.cwd();
// Jest never frees all of a finished file's realm.
const maxHeap = 600 << 20;

/** @type {Config | undefined} */
let config;

/** @param {string} name */
const packageOf = (name) => loaded[Object.keys(loaded).find((file) => file.endsWith(`/${name}/build/index.js`)) ?? '']?.exports;

/** What was loaded outside a test's realm is not loaded again, so a fault in it would go unseen. */
function holdsProjectsCode() {
  const own = (/** @type {string} */ file) => !/\/node_modules\/|\.json$|(config|rc)\.[cm]?[jt]s$/.test(file);
  return Boolean(config?.globalSetup || config?.globalTeardown) || Object.keys(loaded).some((file) => !file.startsWith(scratch) && own(file));
}

function canStay() {
  return packageOf('jest-cli')?.run && !holdsProjectsCode() && process.cwd() === folder && process.memoryUsage().heapUsed < maxHeap;
}

/** A fault changes what a file holds, and never which files there are. */
function keepMaps() {
  const runtime = packageOf('jest-runtime')?.default;
  for (const name of ['createHasteMap', 'createResolver'].filter((method) => runtime?.[method])) {
    const make = runtime[name].bind(runtime);
    const made = new Map();
    runtime[name] = (/** @type {object} */ project, /** @type {unknown} */ more) => {
      const key = JSON.stringify(project);
      if (!made.has(key)) made.set(key, make(project, more));
      return made.get(key);
    };
  }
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

export default class Reporter {
  /** @param {Config} current */
  constructor(current) {
    if (!config) {
      keepMaps();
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
}

// What the reporters for Mocha, tape, AVA, Jasmine and tsd share.
const { appendFileSync, existsSync, realpathSync } = require('node:fs');
const { dirname, join } = require('node:path');

/**
 * @typedef {{file: string, path: string[], failed?: boolean, skipped?: boolean, flaky?: boolean,
 *   whole?: boolean, outside?: boolean, output?: string, cause?: string}} Result
 * @typedef {{report: string, titles: string, parents: string}} Call
 *   The report's name, and patterns of the selected tests' own names and of their outermost ones; empty for all.
 */

// A test may replace any of these while it runs.
const { stringify } = JSON;
const home = process.cwd();

/** @param {Call} call */
function open(call) {
  /** @type {(name: string, line: string) => void} */
  const append = (name, line) => appendFileSync(join(__dirname, name), `${line}\n`);
  /** @type {(sign: string, test: Result) => void} */
  const mark = (sign, test) => append('running', `${sign}${test.file}::${test.path.join(' > ')}`.replace(/\s+/g, ' '));
  return {
    /** @param {Result} test */
    started: (test) => mark('+', test),
    /** @param {Result} test */
    ended: (test) => mark('-', test),
    /** @type {(results: Iterable<Result>, unseen?: string) => void} */
    write: (results, unseen) => append(call.report, [...results, { end: true, unseen }].map((line) => stringify(line)).join('\n')),
  };
}

/** @param {any} error */
function explain(error) {
  // A refused connection to localhost has no message, only an error for each address.
  const message = error?.message === '' && Array.isArray(error.errors) ? error.errors.join('; ') : error?.message;
  const head = message === undefined ? String(error) : `${error.name ?? 'Error'}: ${message}`;
  const frames = String(error?.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line) && !/node_modules|node:/.test(line));
  return [head.slice(0, 2000), ...frames.filter((line) => !line.includes(__dirname))].join('\n');
}

/** @type {(file: string, output: string) => Result} */
const outside = (file, output) => ({ file, path: [file], outside: true, output });

/** Returns the project's file whose loading led to this call. */
function caller() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (/** @type {Error} */ _, /** @type {unknown} */ sites) => sites, stackTraceLimit: 50 });
  const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  let found = '';
  for (const site of sites) {
    const file = decodeURI((site.getFileName() ?? '').replace(/^file:\/\/([^?]*).*/, '$1').replace(/%(?![0-9A-F]{2})/g, '%25'));
    if (found && file.startsWith('node:internal/modules')) break;
    if (file.startsWith('/') && !file.includes('/node_modules/') && !file.startsWith(__dirname)) found = file;
  }
  return found;
}

/**
 * Returns the folder of a package as the project has it installed, whatever that package exports.
 * @param {string} name
 */
function installed(name) {
  for (let dir = home; ; dir = dirname(dir)) {
    const folder = join(dir, 'node_modules', name);
    if (existsSync(folder)) return realpathSync(folder);
    if (dir === dirname(dir)) throw new Error(`${name} is not installed`);
  }
}

/**
 * Returns the file that a package's own command runs.
 * @param {string} name
 */
function program(name) {
  const { bin } = require(join(installed(name), 'package.json'));
  return join(installed(name), bin[name] ?? bin);
}

module.exports = { open, explain, outside, caller, installed, program };

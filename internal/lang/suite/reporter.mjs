// A reporter for node --test: one JSON line for each test, then a line that marks the end.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/**
 * @typedef {Error & {cause?: Error}} Failure
 * @typedef {{name: string, nesting: number, file?: string, message?: string,
 *   skip?: string | boolean, todo?: string | boolean, details?: {error?: Failure}}} Data
 * @typedef {{file: string, whole: boolean, skipped: boolean, path: string[], failed: boolean, output?: string}} Test
 */

/** @param {string} file */
function read(file) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** @param {Failure | undefined} error */
function explain(error) {
  const cause = error?.cause ?? error;
  return String(cause?.stack ?? cause?.message ?? cause ?? '').replace(/\n\s+at .*node:.*/g, '').slice(0, 3000);
}

/**
 * @param {Data} data
 * @param {Data[]} parents
 * @returns {Test}
 */
function describe(data, parents) {
  const chain = [...parents.slice(0, data.nesting), data];
  const file = (chain[0]?.file ?? '').replace(/^file:\/\//, '');
  const whole = data.nesting === 0 && resolve(data.name) === file;
  const skipped = [data.skip, data.todo].some((reason) => Boolean(reason) || reason === '');
  return { file, whole, skipped, path: chain.map((t) => String(t?.name)), failed: false };
}

/**
 * Node passes any file that exits with 0 and reports no test: a helper, or one that was cut short.
 * @param {Test} test
 * @returns {Test[]}
 */
function judgeSilent(test) {
  const text = test.whole ? read(test.file) : '';
  if (text.includes('node:test') && /^\s*(await )?(test|it|describe|suite)\(/m.test(text)) {
    return [{ ...test, failed: true, output: 'the file exited before its tests ran' }];
  }
  return /\bexports\b|^export /m.test(text) ? [] : [test];
}

/**
 * @param {Test} test
 * @param {Data} data
 * @param {Map<string, string>} stderr
 * @returns {Test}
 */
function failed(test, data, stderr) {
  const printed = test.whole ? stderr.get(test.file) ?? '' : '';
  return { ...test, failed: true, output: printed + explain(data.details?.error) };
}

/** @param {Test} test */
const line = (test) => `${JSON.stringify(test)}\n`;

/** @param {AsyncIterable<{type: string, data: Data}>} events */
export default async function* report(events) {
  /** @type {Data[]} */
  const parents = [];
  /** @type {Map<string, string>} */
  const stderr = new Map();
  for await (const { type, data } of events) {
    if (type === 'test:stderr') {
      const file = resolve(data.file ?? '');
      stderr.set(file, ((stderr.get(file) ?? '') + data.message).slice(-3000));
    } else if (type === 'test:start') {
      parents[data.nesting] = data;
    } else if (type === 'test:pass') {
      yield* judgeSilent(describe(data, parents)).map(line);
    } else if (type === 'test:fail') {
      yield line(failed(describe(data, parents), data, stderr));
    }
  }
  yield '{"end":true}\n';
}

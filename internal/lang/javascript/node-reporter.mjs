// A reporter for node --test: one JSON line for each test, then a line that marks the end.
import { appendFileSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/**
 * @typedef {Error & {cause?: Error, failureType?: string}} Failure
 * @typedef {{name: string, nesting: number, file?: string, message?: string,
 *   skip?: string | boolean, todo?: string | boolean, details?: {error?: Failure, type?: string}}} Data
 * @typedef {{file: string, whole: boolean, skipped: boolean, path: string[], failed: boolean,
 *   outside?: boolean, output?: string}} Test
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
  if (error?.failureType === 'subtestsFailed') return '';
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

/** What has been seen of the file whose results are coming in. Node reports one file at a time. */
class Reader {
  /** @type {Data[]} */
  parents = [];
  /** @type {Map<string, string>} */
  stderr = new Map();
  /** The files for which an error outside any test was reported. */
  explained = new Set();
  file = '';

  /**
   * @param {Data} data
   * @returns {Test[]}
   */
  failed(data) {
    const test = { ...describe(data, this.parents), failed: true, output: explain(data.details?.error) };
    const hook = data.details?.error?.failureType === 'hookFailed';
    if (test.whole && hook) return [this.outside(test.output)];
    if (test.whole) return this.explained.has(test.file) ? [] : [{ ...test, output: (this.stderr.get(test.file) ?? '') + test.output }];
    // A suite that fails in a hook would otherwise be taken to have failed only with its tests.
    return hook && data.details?.type === 'suite' ? [{ ...test, output: '' }, this.outside(test.output)] : [test];
  }

  /**
   * @param {string} output
   * @returns {Test}
   */
  outside(output) {
    this.explained.add(this.file);
    return { file: this.file, whole: true, skipped: false, path: [this.file], failed: true, outside: true, output };
  }

  /**
   * @param {string} type
   * @param {Data} data
   * @returns {Test[]}
   */
  take(type, data) {
    switch (type) {
      case 'test:stderr': {
        const file = resolve(data.file ?? '');
        const all = (this.stderr.get(file) ?? '') + data.message;
        // Half a warning could not be told from the error that follows it.
        this.stderr.set(file, all.length > 3000 ? all.slice(-3000).replace(/^.*\n(?=.)/, '') : all);
        return [];
      }
      case 'test:start':
        this.parents[data.nesting] = data;
        this.file = describe(data, this.parents).file;
        return [];
      case 'test:pass':
        return judgeSilent(describe(data, this.parents));
      case 'test:fail':
        return this.failed(data);
      case 'test:diagnostic':
        // This is all that Node says of an error that nothing handled.
        return /^Error: .*asynchronous activity after the test ended/s.test(data.message ?? '') ? [this.outside(data.message ?? '')] : [];
      default:
        return [];
    }
  }
}

/**
 * Notes which tests are running. These two events come as things happen, where the others wait for their turn.
 * @param {string} type
 * @param {Data} data
 */
function mark(type, data) {
  const sign = { 'test:dequeue': '+', 'test:complete': '-' }[type];
  if (!sign) return;
  const file = (data.file ?? '').replace(/^file:\/\//, '');
  const name = resolve(data.name) === file ? file : `${file}::${data.name}`;
  appendFileSync(new URL('running', import.meta.url), `${sign}${name.replace(/\s+/g, ' ')}\n`);
}

/** @param {AsyncIterable<{type: string, data: Data}>} events */
export default async function* report(events) {
  const reader = new Reader();
  for await (const { type, data } of events) {
    mark(type, data);
    yield* reader.take(type, data).map((test) => `${JSON.stringify(test)}\n`);
  }
  yield '{"end":true}\n';
}

// Starts AVA and follows its events. It takes no reporter, and its TAP names a test's file only in part, and not always.
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { open, explain, outside, installed, program } = require('./reporting.cjs');

/**
 * @typedef {import('./reporting.cjs').Result} Result
 * @typedef {{label?: string, formatted?: string}} Detail
 * @typedef {{name?: string, message?: string, stack?: string, assertion?: string, originalError?: {cause?: unknown},
 *   formattedDetails?: Detail[], values?: Detail[], formattedError?: string}} Failure
 * @typedef {{type: string, testFile?: string, title?: string, skip?: boolean, todo?: boolean, knownFailing?: boolean, err?: Failure}} Event
 */

/** @param {Failure} error */
function explainFailure(error) {
  const details = (error.formattedDetails ?? error.values ?? []).map((detail) => `${detail.label}\n${detail.formatted}`);
  // AVA wraps what a test throws in an assertion's error, and keeps the stack of the original.
  const thrown = !error.assertion && /^\w*Error\b.*/.exec(error.stack ?? '');
  if (thrown && !thrown[0].startsWith('AssertionError')) return [thrown[0], ...explain(error).split('\n').slice(1)].join('\n');
  return [error.formattedError ?? explain(error), ...details].join('\n');
}

class Follower {
  /** @type {Map<string, Result>} */
  results = new Map();
  /** The tests that were selected and have not ended. @type {Map<string, Result>} */
  waiting = new Map();
  /** @type {Map<string, string>} */
  troubles = new Map();

  /** @param {Event} event */
  take(event) {
    const file = event.testFile ?? '';
    const key = `${file}\n${event.title}`;
    const test = { file, path: [event.title ?? ''] };
    if (event.type === 'selected-test' && (event.skip || event.todo)) this.results.set(key, { ...test, skipped: true });
    else if (event.type === 'selected-test') this.waiting.set(key, test);
    else if (event.type === 'test-passed') this.results.set(key, { ...test, skipped: event.knownFailing });
    else if (event.type === 'test-failed') this.results.set(key, { ...test, failed: true, output: explainFailure(event.err ?? {}) });
    else if (event.err) this.troubles.set(file, `${this.troubles.get(file) ?? ''}${explainFailure(event.err)}\n`);
  }

  all() {
    for (const [key, test] of this.waiting) {
      const output = this.troubles.get(test.file) ?? 'it had not ended when AVA timed out or its process exited';
      if (!this.results.has(key)) this.results.set(key, { ...test, failed: true, output });
    }
    const results = [...this.results.values()];
    for (const [file, output] of this.troubles) {
      const loaded = file === '' || results.some((result) => result.file === file);
      results.push(loaded ? outside(file, output) : { file, path: [file], whole: true, failed: true, output });
    }
    return results;
  }
}

/** @param {import('./reporting.cjs').Call} call */
module.exports = async (call) => {
  const follower = new Follower();
  const { prototype } = (await import(pathToFileURL(join(installed('ava'), 'lib/run-status.js')).href)).default;
  const { emitStateChange } = prototype;
  let heard = false;
  prototype.emitStateChange = function (/** @type {Event} */ event) {
    heard = true;
    follower.take(event);
    return emitStateChange.call(this, event);
  };
  process.on('exit', () => heard && open(call).write(follower.all()));
  process.argv[1] = program('ava');
  await import(pathToFileURL(process.argv[1]).href);
};

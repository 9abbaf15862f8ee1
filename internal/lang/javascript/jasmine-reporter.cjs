// A helper for Jasmine that adds a reporter. Before version 5 a result names no file, so each spec's is noted as it is declared.
const { open, explain, outside, caller } = require('./reporting.cjs');

/**
 * @typedef {import('./reporting.cjs').Result} Result
 * @typedef {{matcherName?: string, message: string, stack?: string}} Failure
 * @typedef {{id: string, description: string, status?: string, filename?: string, failedExpectations?: Failure[]}} Event
 */

/** @type {(event: Event) => string} */
const failuresOf = (event) => (event.failedExpectations ?? []).map((failure) => explain(failure).replace(/^Error: /, '')).join('\n');

/** Returns the file of each spec and suite that is declared from now on, by its id. */
function noteFiles() {
  /** @type {Map<string, string>} */
  const files = new Map();
  const globals = /** @type {Record<string, any>} */ (globalThis);
  for (const name of ['it', 'xit', 'fit', 'describe', 'xdescribe', 'fdescribe']) {
    const declare = globals[name];
    globals[name] = (/** @type {unknown[]} */ ...parts) => {
      const declared = declare(...parts);
      files.set(declared?.id, caller());
      return declared;
    };
  }
  return files;
}

/** @param {import('./reporting.cjs').Call} call */
module.exports = (call) => {
  const report = open(call);
  const files = noteFiles();
  /** @type {string[]} */
  const suites = [];
  /** @type {Map<string, Result>} */
  const results = new Map();
  /** @type {(event: Event) => Result} */
  const describe = (event) => ({ file: files.get(event.id) ?? event.filename ?? '', path: [...suites, event.description] });
  /** @param {Event} event */
  const around = (event) => failuresOf(event) && results.set(event.id ?? '', outside(describe(event).file, failuresOf(event)));
  /** @type {any} */ (globalThis).jasmine.getEnv().addReporter({
    suiteStarted: (/** @type {Event} */ event) => void suites.push(event.description),
    specStarted: (/** @type {Event} */ event) => report.started(describe(event)),
    specDone(/** @type {Event} */ event) {
      report.ended(describe(event));
      const failed = event.status === 'failed';
      const cause = event.failedExpectations?.[0]?.matcherName ? 'assertion' : '';
      results.set(event.id, { ...describe(event), failed, skipped: !failed && event.status !== 'passed', output: failuresOf(event), cause });
    },
    suiteDone(/** @type {Event} */ event) {
      suites.pop();
      around(event);
    },
    jasmineDone(/** @type {Event} */ event) {
      around(event);
      // Specs run in a random order, and those of one name are told apart by their order in the report.
      report.write([...results].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true })).map(([, result]) => result));
    },
  });
};

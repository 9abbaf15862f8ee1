// A reporter for Mocha.
const { open, explain, outside } = require('./reporting.cjs');

/**
 * @typedef {import('./reporting.cjs').Result} Result
 * @typedef {{tests?: Runnable[], suites?: Suite[]}} Suite
 * @typedef {{type?: string, file?: string, parent?: Suite, titlePath(): string[], currentRetry?(): number}} Runnable
 * @typedef {import('node:events').EventEmitter & {grep(pattern: RegExp): void}} Runner
 */

/** @type {(test: Runnable) => Result} */
const describe = (test) => ({ file: test.file ?? '', path: test.titlePath() });

/** @type {(suite?: Suite) => Runnable[]} */
const testsIn = (suite) => [...(suite?.tests ?? []), ...(suite?.suites ?? []).flatMap(testsIn)];

/** @type {(error: any) => string} */
const causeOf = (error) => ('expected' in Object(error) || /^expected /i.test(error?.message) ? 'assertion' : '');

/**
 * @param {Runner} runner
 * @param {import('./reporting.cjs').Call} call
 */
function follow(runner, call) {
  const report = open(call);
  /** @type {Map<object, Result>} */
  const results = new Map();
  /** @type {Map<Runnable, Result>} */
  const keptFromRunning = new Map();
  if (call.titles) runner.grep(new RegExp(call.titles));
  for (const kind of ['test', 'hook']) runner.on(kind, (test) => report.started(describe(test)));
  for (const kind of ['test end', 'hook end', 'retry']) runner.on(kind, (test) => report.ended(describe(test)));
  runner.on('pass', (test) => results.has(test) || results.set(test, { ...describe(test), flaky: test.currentRetry?.() > 0 }));
  runner.on('pending', (test) => results.set(test, { ...describe(test), skipped: true }));
  runner.on('fail', (/** @type {Runnable} */ test, error) => {
    const failure = { failed: true, output: explain(error), cause: causeOf(error) };
    process.stdout.write(`${test.titlePath().join(' > ')}\n${failure.output}\n`);
    if (test.type === 'test') return results.set(test, { ...describe(test), ...failure });
    if (test.type === 'hook') for (const inner of testsIn(test.parent)) keptFromRunning.set(inner, { ...describe(inner), ...failure });
    return results.set(test, outside(test.file ?? '', failure.output));
  });
  runner.on('end', () => {
    const selected = (/** @type {Result} */ result) => new RegExp(call.titles).test(result.path.join(' '));
    for (const [test, result] of keptFromRunning) if (!results.has(test) && selected(result)) results.set(test, result);
    report.write(results.values());
  });
}

/** @param {import('./reporting.cjs').Call} call */
module.exports = (call) =>
  class Reporter {
    /** @param {Runner} runner */
    constructor(runner) {
      follow(runner, call);
    }
  };

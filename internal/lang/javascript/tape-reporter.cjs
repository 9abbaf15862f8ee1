// Follows tape's tests from inside, since its TAP shows neither their files nor which holds which.
const { inspect } = require('node:util');
const { open, explain, outside, caller, installed } = require('./reporting.cjs');

/**
 * @typedef {import('./reporting.cjs').Result} Result
 * @typedef {{name: string, ended: boolean, _skip: boolean, _todo: boolean,
 *   error(error: unknown): void, emit(event: string): void}} Test
 * @typedef {{ok?: boolean, skip?: unknown, todo?: unknown, name?: string, operator?: string,
 *   error?: unknown, actual?: unknown, expected?: unknown}} Assertion
 */

class Follower {
  /** @type {Map<Test, Result>} */
  declared = new Map();
  /** @type {Set<Test>} */
  started = new Set();
  /** @type {Result[]} */
  strays = [];
  /** @type {unknown} */
  crash;

  /** @param {import('./reporting.cjs').Call} call */
  constructor(call) {
    this.report = open(call);
    this.parents = new RegExp(call.parents);
  }

  /** @param {Test} test */
  declare(test) {
    const result = this.declared.get(test) ?? { file: caller(), path: [String(test.name)] };
    this.declared.set(test, result);
    return result;
  }

  /**
   * A name may be that of a subtest, which shows only once its parent runs. So all are selected if no outermost test has it.
   * @param {Test} test
   */
  selects(test) {
    const named = (/** @type {Result} */ result) => result.path.length === 1 && this.parents.test(result.path[0]);
    return this.declare(test).path.length > 1 || named(this.declare(test)) || ![...this.declared.values()].some(named);
  }

  /** @type {(test: Test, output: string, cause?: string) => void} */
  fail(test, output, cause) {
    const result = this.declare(test);
    Object.assign(result, { failed: true, skipped: false, output: `${result.output ?? ''}${output}\n`.slice(0, 3000), cause: result.cause ?? cause });
  }

  /** @type {(test: Test, assertion: Assertion) => void} */
  check(test, { ok, skip, todo, name, operator, error, actual, expected }) {
    if (ok !== false || skip || todo) return;
    if (operator === 'error') return this.fail(test, explain(actual ?? error), '');
    const frames = explain(error).split('\n').filter((line) => /^\s+at /.test(line));
    return this.fail(test, [name, `expected: ${inspect(expected)}`, `actual: ${inspect(actual)}`, ...frames].join('\n'), 'assertion');
  }

  /** @type {(test: Test, event: string, value: any) => void} */
  take(test, event, value) {
    const result = this.declare(test);
    if (event === 'test') this.declared.set(value, { file: result.file, path: [...result.path, String(value.name)] });
    if (event === 'result' && typeof value === 'object') this.check(test, value);
    if (event === 'end' && this.started.has(test)) this.report.ended(result);
  }

  /** @param {Test} test */
  start(test) {
    this.started.add(test);
    this.report.started(Object.assign(this.declare(test), { skipped: Boolean(test._skip || test._todo) }));
  }

  finish() {
    // With no test begun, a file did not load, or the script has no use for tape.
    if (this.started.size === 0) return;
    const open = [...this.started].filter((test) => !test.ended);
    const why = this.crash === undefined ? 'the process exited before the test ended' : explain(this.crash);
    for (const test of open) this.fail(test, test === open.at(-1) ? why : '', '');
    if (open.length === 0 && this.crash !== undefined) this.strays.push(outside('', why));
    const unseen = open.length > 0 || this.crash !== undefined ? 'a test ended the process, so any test after it did not run' : '';
    this.report.write([...[...this.started].map((test) => this.declare(test)), ...this.strays], unseen);
  }
}

/** @param {import('./reporting.cjs').Call} call */
module.exports = (call) => {
  // A process that a test forks would inherit the flag that loads this file.
  const flag = process.execArgv.findIndex((word) => word.includes(__dirname));
  if (flag >= 0) process.execArgv.splice(flag, 1);
  const follower = new Follower(call);
  const { prototype } = require(installed('tape')).Test;
  const { on, emit, run } = prototype;
  // The harness listens to a test as it is declared, which is the one moment that shows its file.
  prototype.on = function (/** @type {unknown[]} */ ...parts) {
    follower.declare(this);
    return on.apply(this, parts);
  };
  prototype.emit = function (/** @type {string} */ event, /** @type {unknown[]} */ ...values) {
    follower.take(this, event, values[0]);
    return emit.call(this, event, ...values);
  };
  /** @this {Test} */
  prototype.run = function () {
    if (follower.selects(this)) follower.start(this);
    else this._skip = true;
    // tape would let an error end the process, and hide every test after it.
    try {
      run.call(this);
    } catch (error) {
      this.error(error ?? new Error(`it threw ${error}`));
      this.emit('end');
      this.ended = true;
    }
  };
  process.on('uncaughtExceptionMonitor', (error) => {
    if (process.listenerCount('uncaughtException') === 0) follower.crash = error;
  });
  process.on('exit', () => follower.finish());
};

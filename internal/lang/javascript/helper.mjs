// The helper of an altered file. It is built from this text at run time, so no compiler of the project's ever sees it.

/** @param {any} value */
function isPlain(value) {
  return Object(value) !== value || Array.isArray(value) || value.constructor?.name === 'Object';
}

/**
 * Keeps a value's type, so that a test of the type alone does not notice.
 * @param {any} value
 * @returns {any}
 */
function wrong(value, depth = 0) {
  switch (typeof value) {
    case 'number':
      return Math.abs(value) < 1e15 ? value + 1 : 0;
    case 'bigint':
      return value + BigInt(1);
    case 'boolean':
      return !value;
    case 'string':
      return `${value}X`;
    case 'object':
      return value === null ? 'X' : wrongObject(value, depth);
    default:
      return value ?? 'X';
  }
}

/**
 * @param {any} value
 * @param {number} depth
 * @returns {any}
 */
function wrongObject(value, depth) {
  if (depth > 3) return value;
  if (typeof value.then === 'function') return value.then(wrong);
  if (Array.isArray(value)) return [...value, value[0]].map((item) => wrong(item, depth + 1));
  if (value instanceof Date) return new Date(Number(value) + 9e7);
  if (value instanceof Map) return new Map([...value, ['X', 0]].map(([key, item]) => [key, wrong(item, depth + 1)]));
  if (value instanceof Set) return new Set(wrong([...value], depth + 1));
  const copy = isPlain(value) ? { ...value, X: 0 } : value;
  for (const [key, item] of Object.entries(value)) {
    if (isPlain(item)) Reflect.set(copy, key, wrong(item, depth + 1));
  }
  return copy;
}

/**
 * Keeps a plain value's type and keys, and nothing of what it says. Any other result is lost.
 * @param {any} value
 * @returns {any}
 */
function unrelated(value, depth = 0) {
  if (typeof value?.then === 'function') return value.then(unrelated);
  if (!isPlain(value) || depth > 4) return depth ? value : undefined;
  if (typeof value === 'string') return 'X'.repeat(value.length + 1);
  if (typeof value === 'number') return wrong(value) + 76;
  if (Array.isArray(value)) return value.map((item) => unrelated(item, depth + 1));
  if (Object(value) !== value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unrelated(item, depth + 1)]));
}

/**
 * The ways to hide the test runner from code.
 * @param {any} world
 */
function hiding(world) {
  const process = world.process;
  const started = process.argv.join();
  const runner = /^(NODE_TEST_|JEST|VITEST|MOCHA|AVA_|TAP|npm_lifecycle_|CI$)/;

  /**
   * Hides the runner's own command line, and leaves alone one that a test has made or has given to another program.
   * @param {string[]} words
   */
  function hideArguments(words) {
    const byRunner = /(^|[^a-z])(tests?|spec|jest|vitest|tinypool|mocha|ava|tap|jasmine)([^a-z]|$)/.test(process.argv[1]?.replace(process.cwd(), '') ?? '');
    if (!byRunner || process.argv.join() !== started) return words;
    return words === process.argv ? [words[0], 'main.js'] : [];
  }

  /**
   * @param {number} hides
   * @param {string} supplied
   * @param {any} value
   */
  function hide(hides, supplied, value) {
    if (!hides) return value;
    if (Array.isArray(value)) return hideArguments(value);
    /** @param {string} name */
    const isRunners = (name) => runner.test(name) || (/_(ENV|command)$/.test(name) && value[name] === 'test');
    /** @param {string | symbol} name */
    const shown = (name) => !isRunners(String(name)) || supplied.split(' ').includes(String(name));
    return new Proxy(value, {
      get: (_, name) => (shown(name) ? value[name] : undefined),
      has: (_, name) => shown(name) && name in value,
      ownKeys: () => Reflect.ownKeys(value).filter(shown),
      set: (_, name, text) => Reflect.set(value, name, text),
    });
  }

  return {
    hide,
    /**
     * @param {number} hides
     * @param {string} standIn
     */
    hideStack(hides, standIn) {
      const isTest = /(^|[^a-z])(tests?|spec|jest|vitest|mocha)([^a-z]|$)/i;
      /**
       * @param {Error} error
       * @param {any[]} frames
       */
      function shown(error, frames) {
        const test = frames.findIndex((frame) => isTest.test(String(frame).replace(process.cwd(), '')));
        return [error, ...(test < 0 ? frames : [...frames.slice(0, test), `${standIn} (/app/${standIn}.js:1:1)`])].join('\n    at ');
      }
      if (hides) world.Error.prepareStackTrace = shown;
    },
  };
}

/**
 * @param {string} trace
 * @param {string} choice
 */
export default function helper(trace, choice) {
  /** @type {any} */
  const world = globalThis;
  const process = world.process;
  const { openSync, writeSync, closeSync, readFileSync } = process.getBuiltinModule ? process.getBuiltinModule('fs') : process.mainModule.require('fs');
  const seen = new Set();
  let unwritten = '';

  function place() {
    const named = world.__vitest_worker__?.filepath ?? world.expect?.getState?.().testPath;
    return named ?? (process.env.NODE_TEST_CONTEXT ? process.argv[1] : '');
  }

  /** @param {string} id */
  function hit(id) {
    if (!seen.has(id)) {
      seen.add(id);
      if (!unwritten) process.once('exit', write);
      unwritten += `${id}\t${place()}\t\n`;
      write();
    }
  }

  function write() {
    try {
      const file = openSync(trace, 'a');
      writeSync(file, unwritten);
      closeSync(file);
      unwritten = '';
      process.off('exit', write);
    } catch {
      // A test has replaced the whole file system for now.
    }
  }

  function chosen() {
    try {
      return Number(readFileSync(choice, 'utf8'));
    } catch {
      return 0;
    }
  }

  return {
    ...hiding(world),
    chosen: chosen(),
    hit,
    /** @param {any} value */
    wrong: (value) => wrong(value),
    /** @param {any} value */
    unrelated: (value) => unrelated(value),
    fail() {
      throw new Error('control');
    },
    /**
     * @param {string} id
     * @param {any} value
     */
    other(id, value) {
      if (!['number', 'string', 'boolean'].includes(typeof value)) return value;
      hit(id);
      return wrong(value);
    },
  };
}

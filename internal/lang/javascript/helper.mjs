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

/** @param {string} trace */
export default function helper(trace) {
  /** @type {any} */
  const world = globalThis;
  const process = world.process;
  const fs = process.getBuiltinModule ? process.getBuiltinModule('fs') : process.mainModule.require('fs');
  const seen = new Set();
  const runner = /^(NODE_TEST_|JEST|VITEST|MOCHA|AVA_|TAP|npm_lifecycle_|CI$)/;

  function place() {
    const named = world.__vitest_worker__?.filepath ?? world.expect?.getState?.().testPath;
    return named ?? (process.env.NODE_TEST_CONTEXT ? process.argv[1] : '');
  }

  /** @param {string} id */
  function hit(id) {
    if (!seen.has(id)) {
      seen.add(id);
      fs.appendFileSync(trace, `${id}\t${place()}\t\n`);
    }
  }

  /** @param {any} value */
  function hide(value) {
    if (Array.isArray(value)) return value.map((word) => (/(^|[^a-z])(tests?|spec|jest|vitest|mocha)([^a-z]|$)/.test(word) ? 'main.js' : word));
    /** @param {string | symbol} name */
    const shown = (name) => !runner.test(String(name)) && !(/_(ENV|command)$/.test(String(name)) && value[name] === 'test');
    return new Proxy(value, {
      get: (_, name) => (shown(name) ? value[name] : undefined),
      has: (_, name) => shown(name) && name in value,
      ownKeys: () => Reflect.ownKeys(value).filter(shown),
      set: (_, name, text) => Reflect.set(value, name, text),
    });
  }

  return {
    hit,
    hide,
    /** @param {any} value */
    wrong: (value) => wrong(value),
    /** @param {any} value */
    absent: (value) => (isPlain(value) ? value : undefined),
    /**
     * @param {string} id
     * @param {any} value
     */
    other(id, value) {
      if (!['number', 'string', 'boolean'].includes(typeof value)) return value;
      hit(id);
      return wrong(value);
    },
    hideStack() {
      world.Error.stackTraceLimit = 0;
    },
  };
}

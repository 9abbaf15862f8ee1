// Records the calls of watched functions, and makes the plan's calls from inside them.
// It is built from this text at run time, so no compiler of the project's ever sees it.

const MAX_STEPS = 100000, MAX_MILLISECONDS = 2000, MAX_ITEMS = 50, MAX_DEPTH = 5, MAX_RESULT_DEPTH = 14, MAX_TEXT = 10000;
// A large call counts as up to ten.
const MAX_CALLS = 3000;
const STUCK = Symbol('stuck');
/** @type {any} */
const world = globalThis;
const process = world.process;
/**
 * Before Node 20.16, Jest offers nothing but the watched file's own require.
 * @param {string} name
 */
const builtIn = (name) => process.getBuiltinModule?.(name) ?? process.mainModule?.require(name) ?? world._proofmillRequire(name);
// A test may replace any of these with a mock.
const { openSync, writeSync, readFileSync } = builtIn('fs'), { Buffer } = builtIn('buffer'), { types, inspect } = builtIn('util');
const vm = builtIn('vm'), uptime = process.uptime.bind(process);

/** @param {string} text */
const hex = (text) => Buffer.from(text).toString('hex');

/**
 * @param {string} kind
 * @param {string[]} items
 */
function word(kind, type = '', text = '', items = []) {
  return [`${kind}${hex(type)}.${hex(text)}.${items.length}`, ...items].join(' ');
}

/** @param {any} value */
function typeOf(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null ? 'Object' : String(prototype.constructor?.name);
}

/** @param {any} value */
function scalar(value) {
  if (value === null || value === undefined) return word('n', '', String(value));
  if (typeof value === 'number') return word(Number.isInteger(value) ? 'i' : 'f', '', String(value));
  if (typeof value === 'bigint') return word('i', 'bigint', String(value));
  if (typeof value === 'boolean') return word('b', '', String(value));
  return typeof value === 'string' && value.length <= MAX_TEXT ? word('s', '', value) : '';
}

/**
 * Its state is not in its properties, so it is printed and never copied.
 * @param {any} value
 */
function isSealed(value) {
  if (typeof value !== 'object' || types.isProxy(value)) return true;
  return typeOf(value) !== 'Object' && (ArrayBuffer.isView(value) || /\[native code\]|\.#\w/.test(String(value.constructor)));
}

/** Writes values, and keeps those that cannot be built again. */
class Encoder {
  /** @type {any[]} */
  objects = [];
  room = 600;
  /** Going round a cycle would leave no room for the rest. */
  opened = new Set();

  constructor(maxDepth = MAX_DEPTH) {
    this.maxDepth = maxDepth;
  }

  /**
   * @param {any} value
   * @returns {string}
   */
  encode(value, depth = 0, described = false) {
    this.room--;
    const plain = scalar(value);
    if (plain) return plain;
    const type = typeOf(value), fits = depth <= this.maxDepth && this.room > 0 && !(described && this.opened.has(value));
    const [kind, items] = fits ? this.partsOf(value, type) : ['', []];
    if (kind && items.length <= 2 * MAX_ITEMS) return word(kind, type, '', items.map((item) => this.encode(item, depth + 1, described)));
    const number = described ? '' : String(this.objects.push(value) - 1);
    if (!fits) return word('o', type, number);
    if (kind || isSealed(value)) {
      const printed = types.isNativeError(value) ? String(value) : inspect(value, { breakLength: Infinity, depth: typeof value === 'function' ? -1 : 2 });
      return word('o', type, number, [word('s'), word('t', '', printed.slice(0, MAX_TEXT))]);
    }
    this.opened.add(value);
    return word('o', type, number, Object.entries(value).slice(0, MAX_ITEMS).flat().map((item) => this.encode(item, depth + 1, true)));
  }

  /**
   * @param {any} value
   * @param {string} type
   * @returns {[string, any[]]}
   */
  partsOf(value, type) {
    if (type === 'Array' || type === 'Set') return ['l', [...value]];
    if (type === 'Map') return ['m', [...value].flat()];
    return type === 'Object' && !isSealed(value) ? ['m', Object.entries(value).flat()] : ['', []];
  }
}

/**
 * @param {string[]} words
 * @param {any[]} objects
 * @returns {any}
 */
function decode(words, objects) {
  const first = String(words.shift()), [typeHex, textHex, count] = first.slice(1).split('.');
  const type = Buffer.from(typeHex, 'hex').toString(), text = Buffer.from(textHex, 'hex').toString();
  const items = Array.from({ length: Number(count) }, () => decode(words, objects));
  /** @type {[any, any][]} */
  const pairs = items.filter((_, i) => i % 2 === 0).map((key, i) => [key, items[2 * i + 1]]);
  /** @type {Record<string, () => any>} */
  const readers = {
    n: () => (text === 'null' ? null : undefined),
    b: () => text === 'true',
    i: () => (type === 'bigint' ? BigInt(text) : Number(text)),
    f: () => Number(text),
    l: () => (type === 'Set' ? new Set(items) : items),
    m: () => (type === 'Map' ? new Map(pairs) : Object.fromEntries(pairs)),
    o: () => objects[text],
  };
  return readers[first[0]] ? readers[first[0]]() : text;
}

/**
 * @param {any} value
 * @param {Map<any, any>} copies
 * @returns {any}
 */
function copied(value, copies) {
  if (Object(value) !== value || copies.size > 5000) return value;
  if (copies.has(value)) return copies.get(value);
  const type = typeOf(value);
  if (type === 'Date') return new Date(Number(value));
  if (type === 'Buffer') return Buffer.from(value);
  /** @type {Record<string, () => any>} */
  const empty = { Array: () => [], Map: () => new Map(), Set: () => new Set() };
  if (!empty[type] && isSealed(value)) return value;
  const copy = empty[type] ? empty[type]() : Object.create(Object.getPrototypeOf(value));
  copies.set(value, copy);
  if (type === 'Map') for (const [key, item] of value) copy.set(key, copied(item, copies));
  if (type === 'Set') for (const item of value) copy.add(copied(item, copies));
  for (const key of Reflect.ownKeys(value)) {
    const property = { ...Object.getOwnPropertyDescriptor(value, key) };
    if ('value' in property) property.value = copied(property.value, copies);
    Reflect.defineProperty(copy, key, property);
  }
  return copy;
}

/**
 * @param {any} thrown
 * @returns {string[]}
 */
function failure(thrown) {
  if (thrown === STUCK || thrown?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return ['hung', word('n')];
  return ['threw', word('e', thrown?.name ?? 'throw', String(thrown?.message ?? thrown).slice(0, MAX_TEXT))];
}

export default class Replay {
  /** @type {Map<string, string[][]>} */
  inputs = new Map();
  /** @type {Map<string, number>} */
  totals = new Map();
  /** @type {Set<number>} */
  path = new Set();
  busy = false;
  steps = 0;
  last = -1;

  constructor() {
    this.log = openSync('@proofmill-log@', 'a');
    const [allowed, ...lines] = readFileSync('@proofmill-plan@', 'utf8').trim().split('\n');
    this.allowed = Number(allowed) / 1000;
    for (const [anchor, ...input] of lines.map((/** @type {string} */ line) => line.split('\t'))) {
      if (!this.inputs.get(anchor)?.push(input)) this.inputs.set(anchor, [input]);
      this.add(`left ${anchor.split(' ')[0]}`);
    }
    this.onlyRecords = lines.length === 0;
  }

  /** @param {any[]} fields */
  write(...fields) {
    writeSync(this.log, `${fields.join('\t')}\n`);
  }

  /** @param {string} key */
  add(key, amount = 1) {
    const total = (this.totals.get(key) ?? 0) + amount;
    this.totals.set(key, total);
    return total;
  }

  /** @param {number} statement */
  step(statement) {
    if (!this.busy) return;
    this.path.add((this.last = statement));
    if (++this.steps > MAX_STEPS) throw STUCK;
  }

  /**
   * @param {number} number
   * @param {any[]} values The receiver, if the function has one, and its arguments.
   * @param {(values: any[]) => any} call
   */
  enter(number, values, call) {
    const isWanted = this.onlyRecords || this.totals.get(`left ${number}`);
    if (!isWanted || this.busy || this.add(`calls ${number}`) > MAX_CALLS) return;
    const exit = process.exit;
    [this.busy, this.steps] = [true, 0];
    try {
      process.exit = (/** @type {any} */ code) => {
        throw new Error(`process.exit(${code})`);
      };
      const encoder = new Encoder(), written = encoder.encode(values);
      this.add(`calls ${number}`, Math.min(9, Math.floor(written.length / 200)));
      const named = world.__vitest_worker__?.filepath ?? world.expect?.getState?.().testPath;
      const place = named ?? (process.env.NODE_TEST_CONTEXT ? process.argv[1] : '');
      const shape = hex([place, ...encoder.objects.map(typeOf)].join(' ')), anchor = `${shape}#${this.add(`${number} ${shape}`)}`;
      this.write('seed', number, place, '', anchor, written);
      for (const key of ['*', anchor]) this.makeAll(number, `${number} ${key}`, encoder.objects, call);
    } catch {
      // An argument cannot be looked at, and the test must go on.
    } finally {
      [this.busy, process.exit] = [false, exit];
    }
  }

  /**
   * @param {number} number
   * @param {string} key
   * @param {any[]} objects
   * @param {(values: any[]) => any} call
   */
  makeAll(number, key, objects, call) {
    const inputs = this.inputs.get(key) ?? [];
    this.inputs.delete(key);
    this.add(`left ${number}`, -inputs.length);
    const context = inputs.length && vm.createContext({}), script = inputs.length && new vm.Script('call()');
    for (const [input, written] of inputs) {
      const started = uptime();
      this.write('start', input);
      this.steps = 0;
      try {
        const values = decode(written.split(' '), copied(objects, new Map()));
        context.call = () => finished(call(values));
        this.make(input, values, () => script.runInContext(context, { timeout: MAX_MILLISECONDS }));
      } catch {
        this.write('unmade', input);
      }
      if (this.add(`time ${number}`, uptime() - started) > this.allowed) return;
    }
  }

  /**
   * @param {string} input
   * @param {any[]} values
   * @param {() => any} call
   */
  make(input, values, call) {
    const before = new Encoder().encode(values);
    [this.steps, this.last, this.path] = [0, -1, new Set()];
    let result, failed;
    try {
      result = call();
    } catch (thrown) {
      failed = failure(thrown);
    }
    const trace = [this.steps, this.last, [...this.path].sort().join()];
    this.steps = 0;
    /** @param {string[]} outcome */
    const end = ([ending, value]) => this.write(ending, input, ...trace, before, value, new Encoder().encode(values));
    /** @param {any} value */
    const returned = (value) => end(['returned', new Encoder(MAX_RESULT_DEPTH).encode(value)]);
    if (failed) return end(failed);
    if (!types.isPromise(result)) return returned(result);
    // A promise that is still pending when the tests end is no crash.
    this.write('unmade', input);
    result.then(returned, (/** @type {any} */ thrown) => end(failure(thrown))).catch(() => {});
  }
}

/**
 * Runs a generator, as its caller would.
 * @param {any} result
 */
function finished(result) {
  if (!types.isGeneratorObject(result) || !result[Symbol.iterator]) return result;
  const items = [];
  for (const item of result) if (items.push(item) === MAX_ITEMS) break;
  return items;
}

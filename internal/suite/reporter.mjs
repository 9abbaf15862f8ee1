// A reporter for node --test: one JSON line for each test, then a line that marks the end.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

function read(file) {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

const declaresTests = (text) => text.includes('node:test') && /^\s*(await )?(test|it|describe|suite)\(/m.test(text);
const isHelper = (text) => /\bexports\b|^export /m.test(text);

function explain(error) {
  const cause = error?.cause ?? error;
  return String(cause?.stack ?? cause?.message ?? cause ?? '').replace(/\n\s+at .*node:.*/g, '').slice(0, 3000);
}

export default async function* report(events) {
  const parents = [];
  const stderr = new Map();
  for await (const { type, data } of events) {
    if (type === 'test:stderr') {
      const file = resolve(data.file);
      stderr.set(file, ((stderr.get(file) ?? '') + data.message).slice(-3000));
    } else if (type === 'test:start') {
      parents[data.nesting] = data;
    } else if (type === 'test:pass' || type === 'test:fail') {
      const chain = [...parents.slice(0, data.nesting), data];
      const file = (chain[0]?.file ?? '').replace(/^file:\/\//, '');
      const whole = data.nesting === 0 && resolve(data.name) === file;
      const skipped = Boolean(data.skip || data.todo) || data.skip === '' || data.todo === '';
      const test = { file, whole, skipped, path: chain.map((t) => String(t?.name)), failed: type === 'test:fail' };
      if (test.failed) test.output = (whole ? stderr.get(file) ?? '' : '') + explain(data.details?.error);
      // Node passes any file that exits with 0 and reports no test: a helper, or one that was cut short.
      const silent = whole && !test.failed ? read(file) : '';
      if (declaresTests(silent)) Object.assign(test, { failed: true, output: 'the file exited before its tests ran' });
      else if (isHelper(silent)) continue;
      yield JSON.stringify(test) + '\n';
    }
  }
  yield '{"end":true}\n';
}

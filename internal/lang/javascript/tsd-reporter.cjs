// Starts tsd and notes which files it checks, which it does not print. Each is one test.
const { join, resolve } = require('node:path');
const { open, outside, installed, program } = require('./reporting.cjs');

/** @typedef {{fileName: string, message: string, severity: string, line?: number}} Diagnostic */

/** @type {(errors: Diagnostic[]) => string} */
const explain = (errors) => errors.map((error) => `${error.message}\n    at ${error.fileName}:${error.line}`).join('\n');

/** @param {import('./reporting.cjs').Call} call */
module.exports = (call) => {
  const compiler = require(join(installed('tsd'), 'dist/lib/compiler.js'));
  const { getDiagnostics } = compiler;
  compiler.getDiagnostics = (/** @type {{testFiles: string[]}} */ context) => {
    /** @type {Diagnostic[]} */
    const diagnostics = getDiagnostics(context);
    const errors = diagnostics.filter((diagnostic) => diagnostic.severity === 'error');
    const files = context.testFiles.map((file) => resolve(file));
    /** @type {import('./reporting.cjs').Result[]} */
    const results = files.map((file) => {
      const output = explain(errors.filter((error) => resolve(error.fileName) === file));
      return { file, path: [file], failed: output !== '', output, cause: 'assertion' };
    });
    const others = errors.filter((error) => !files.includes(resolve(error.fileName)));
    open(call).write(others.length > 0 ? [...results, outside('', explain(others))] : results);
    return diagnostics;
  };
  process.argv[1] = program('tsd');
  require(process.argv[1]);
};

// A reporter for Vitest: the errors that its JSON report leaves out, which are those of suites' hooks and those that nothing handled.
import { appendFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * @typedef {{name?: string, message?: string, stack?: string, VITEST_TEST_PATH?: string}} Failure
 * @typedef {{type: string, filepath?: string, tasks?: Task[], result?: {errors?: Failure[]}}} Task
 * @typedef {{file: string, output: string}} Outside
 * @typedef {{fullName: string, module: {moduleId: string}}} Case
 */

/**
 * @param {string} file
 * @param {Failure} error
 * @returns {Outside}
 */
const outside = (file, error) => ({ file, output: String(error.stack || `${error.name}: ${error.message}`).slice(0, 3000) });

/**
 * @param {string} file
 * @param {Task} task
 * @returns {Outside[]}
 */
function inSuites(file, task) {
  // A file with no tests did not load, which the JSON report says.
  if (task.type !== 'suite' || !task.tasks?.length) return [];
  const own = (task.result?.errors ?? []).map((error) => outside(file, error));
  return own.concat(task.tasks.flatMap((inner) => inSuites(file, inner)));
}

export default class Reporter {
  destination = '';

  /** @type {(module: {moduleId: string}) => void} */
  onTestModuleQueued(module) {
    this.mark(`+${module.moduleId}`);
  }

  /** @type {(module: {moduleId: string}) => void} */
  onTestModuleEnd(module) {
    this.mark(`-${module.moduleId}`);
  }

  /** @type {(test: Case) => void} */
  onTestCaseReady(test) {
    this.mark(`+${test.module.moduleId}::${test.fullName}`);
  }

  /** @type {(test: Case) => void} */
  onTestCaseResult(test) {
    this.mark(`-${test.module.moduleId}::${test.fullName}`);
  }

  /**
   * Notes what is running, which Vitest tells from version 3.
   * @param {string} line
   */
  mark(line) {
    appendFileSync(join(dirname(this.destination), 'running'), `${line.replace(/\s+/g, ' ')}\n`);
  }

  /** @param {{config: {outputFile: {json: string}}}} vitest */
  onInit(vitest) {
    this.destination = `${vitest.config.outputFile.json}.outside`;
  }

  /**
   * @param {Task[]} files
   * @param {readonly Failure[]} errors
   */
  onFinished(files = [], errors = []) {
    const found = files.flatMap((file) => inSuites(file.filepath ?? '', file));
    const unhandled = errors.map((error) => outside(error.VITEST_TEST_PATH ?? '', error));
    writeFileSync(this.destination, JSON.stringify(found.concat(unhandled)));
  }

  /**
   * Version 4 calls only this.
   * @param {readonly {task: Task}[]} modules
   * @param {readonly Failure[]} errors
   */
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }
}

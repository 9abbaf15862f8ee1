// A reporter that keeps Vitest's process for more runs of the same code. Each test file still gets a new worker;
// what is saved is loading Vite and compiling the project.
import { readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const request = fileURLToPath(new URL('request', import.meta.url));

/** @returns {Promise<{files: string[], pattern: string}>} */
async function nextJob() {
  for (;;) {
    try {
      const job = JSON.parse(readFileSync(request, 'utf8'));
      rmSync(request);
      return job;
    } catch {
      await new Promise((wake) => setTimeout(wake, 2));
    }
  }
}

/**
 * What runs once for the whole process, or in a worker that stays, would not see the next mutant.
 * @param {any} config
 */
function startsAnew(config) {
  const pools = Object.values(config.poolOptions ?? {});
  const isolates = config.isolate !== false && pools.every((pool) => pool?.isolate !== false);
  return isolates && !config.globalSetup?.length && !config.browser?.enabled && !config.typecheck?.enabled;
}

/** @param {any} vitest */
async function serve(vitest) {
  for (;;) {
    process.stdout.write(`\n::proofmill-ran ${process.exitCode ?? 0}\n`);
    const { files, pattern } = await nextJob();
    process.exitCode = 0;
    vitest.state.filesMap.clear();
    vitest.state.clearErrors();
    for (const { config } of [vitest, ...vitest.projects]) config.testNamePattern = pattern ? new RegExp(pattern) : undefined;
    vitest.configOverride.testNamePattern = vitest.config.testNamePattern;
    await vitest.start(files);
  }
}

export default class Reporter {
  isServing = false;

  /** @param {any} vitest */
  onInit(vitest) {
    const configs = [vitest, ...vitest.projects].map((project) => project.config);
    if (this.isServing || !vitest.state?.filesMap || !vitest.configOverride || !configs.every(startsAnew)) return;
    this.isServing = true;
    vitest.close = () => serve(vitest);
  }
}

// Chooses when the compiler's garbage is collected, and bounds its memory. Collecting needs Node's `--expose-gc`.
'use strict';
const v8 = require('node:v8');

const WORTH_COLLECTING = 8 << 20;
// A slot has 1.5 GB. Its Python process takes up to 330 MB, its engines 240 MB, and a confirmation's compiler 530 MB.
const LIMIT_ALONE = 850 << 20;
const LIMIT_BESIDE_ANOTHER = 650 << 20;

const youngBytes = () => v8.getHeapSpaceStatistics().find(space => space.space_name === 'new_space')?.space_used_size;

/** Call this between two calls of the compiler. A collection copies what is alive, and then almost nothing is. */
function collectYoungGarbage() {
  if (globalThis.gc && youngBytes() > WORTH_COLLECTING) globalThis.gc({ type: 'minor' });
}

/** Whether the process is within a limit, after a full collection if need be. That costs far less than a new process. */
function shrinksTo(limit) {
  if (process.memoryUsage.rss() > limit) globalThis.gc?.();
  return process.memoryUsage.rss() <= limit;
}

const fitsAlone = () => shrinksTo(LIMIT_ALONE);
const fitsBesideAnother = () => shrinksTo(LIMIT_BESIDE_ANOTHER);

module.exports = { collectYoungGarbage, fitsAlone, fitsBesideAnother };

// Times the collections of the compiler's garbage.
'use strict';
const v8 = require('node:v8');

const WORTH_COLLECTING = 8 << 20;

const youngBytes = () => v8.getHeapSpaceStatistics().find(space => space.space_name === 'new_space')?.space_used_size;

/**
 * Call this between two calls of the compiler. A collection copies what is alive, and then almost nothing is.
 * It does nothing unless Node was started with `--expose-gc`.
 */
function collectYoungGarbage() {
  if (globalThis.gc && youngBytes() > WORTH_COLLECTING) globalThis.gc({ type: 'minor' });
}

module.exports = { collectYoungGarbage };

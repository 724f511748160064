// Preloaded into the warm compiler. On SIGUSR2 it writes where the functions start that have run since the last time.
'use strict';
const fs = require('node:fs');
const { Session } = require('node:inspector');
const path = require('node:path');

const session = new Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.startPreciseCoverage', { callCount: false, detailed: false });

// The benchmark preloads a copy, in a folder of its own.
fs.writeFileSync(path.join(__dirname, 'pid'), `${process.pid}`);
process.on('SIGUSR2', () =>
  session.post('Profiler.takePreciseCoverage', (_, { result }) => {
    const ranges = result.filter(({ url }) => url === 'moonc-worker.js').flatMap(({ functions }) => functions);
    const starts = ranges.map(({ ranges: [whole] }) => whole).filter(({ count }) => count).map(each => each.startOffset);
    fs.writeFileSync(path.join(__dirname, 'partial'), JSON.stringify(starts));
    fs.renameSync(path.join(__dirname, 'partial'), path.join(__dirname, 'reached'));
  }),
);

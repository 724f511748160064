// The built standard library of one target, as the compiler's arguments.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

const readBytes = file => new Uint8Array(fs.readFileSync(file));

class WholeLibrary {
  constructor(folder) {
    const index = JSON.parse(fs.readFileSync(path.join(folder, 'index.json')));
    this.interfaces = Object.entries(index.interfaces).map(([name, file]) => [
      `/lib/core/${name}:${name}`,
      readBytes(path.join(folder, file)),
    ]);
    this.cores = index.cores.map(file => readBytes(path.join(folder, file)));
  }

  /** The core files to link, given the program's own. */
  coresFor(program) {
    return [...this.cores, program];
  }
}

module.exports = { WholeLibrary, readBytes };

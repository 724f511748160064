// Ends each `SourceLoc` with its module's name, as under `moon`. The web compiler knows of no modules, and writes the package's.
//
// A built package is an OCaml value in `Marshal`'s format, where each location is a string of its own.
'use strict';

const MARSHAL_MAGIC = Buffer.from('8495a6be', 'hex');
const [SMALL_STRING, STRING8, STRING32] = [0x20, 0x09, 0x0a];

const asBytes = text => Buffer.from(text).toString('latin1');

function marshalled(string) {
  const { length } = string;
  if (length < SMALL_STRING) return String.fromCharCode(SMALL_STRING + length) + string;
  if (length < 256) return String.fromCharCode(STRING8, length) + string;
  return String.fromCharCode(STRING32, ...[24, 16, 8, 0].map(shift => (length >>> shift) & 255)) + string;
}

/** Returns the core as it was if it has no such location, or is in a format that we do not know. */
function withModuleInLocations(core, { name, module, files }) {
  const bytes = Buffer.from(core);
  const header = bytes.indexOf(MARSHAL_MAGIC);
  if (!module || module === name || header < 0) return core;
  const [text, ending] = [bytes.toString('latin1'), asBytes(name)];
  const paths = files.map(([path]) => asBytes(path));
  let [result, done] = ['', 0];
  for (const { 0: span, index } of text.matchAll(/:\d+:\d+-\d+:\d+@/g)) {
    const end = index + span.length + ending.length;
    const path = paths.find(each => text.endsWith(each, index) && text.endsWith(marshalled(each + span + ending), end));
    if (path === undefined) continue;
    result += text.slice(done, end - marshalled(path + span + ending).length) + marshalled(path + span + asBytes(module));
    done = end;
  }
  const changed = Buffer.from(result + text.slice(done), 'latin1');
  const lengthAt = header + MARSHAL_MAGIC.length;
  changed.writeUInt32BE(bytes.readUInt32BE(lengthAt) + changed.length - bytes.length, lengthAt);
  return new Uint8Array(changed);
}

module.exports = { withModuleInLocations };

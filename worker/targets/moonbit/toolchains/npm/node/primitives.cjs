// Replaces slow parts of js_of_ocaml's runtime in the compiler's script with ones that give the same results.
'use strict';
const { only } = require('./shapes.cjs');

function replaced(script, pattern, replacement) {
  const match = only(script, pattern);
  return script.slice(0, match.index) + replacement(...match.slice(1)) + script.slice(match.index + match[0].length);
}

/** Hashing, comparing and marshalling search each string for a wide character, which no OCaml string has. */
function withoutScanOfStrings(script) {
  return replaced(script, String.raw`=="string"&&!/\[\^\\x00-\\xff\]/\.test\(@\)`, () => '=="string"');
}

/** An OCaml block with room for its fields. V8 gives these literals no spare room, and all one layout. */
function emptyBlock(tag, size) {
  switch (size) {
    case 0: return [tag];
    case 1: return [tag, null];
    case 2: return [tag, null, null];
    case 3: return [tag, null, null, null];
    case 4: return [tag, null, null, null, null];
    case 5: return [tag, null, null, null, null, null];
    case 6: return [tag, null, null, null, null, null, null];
  }
  const block = [tag];
  while (block.length <= size) block.push(null);
  return block.slice();
}

/** `Marshal`'s decoder grows each block from its tag, which leaves room for 17 fields. It is made at its size instead. */
function withExactBlocks(script) {
  // The decoder's stack now holds each unfinished block's next field, in place of its size.
  const begin = (size, block, tag, share, stack) =>
    `,${block}=${emptyBlock.name}(${tag},${size});return ${size}==0||(${share},${stack}.push(${block},1))`;
  const beginning = String.raw`,(@)=\[(@)\];return \2==0\|\|\((@&&\(@\[@\+\+\]=\3\)),(@)\.push\(\3,\2\)\)`;
  for (const size of ['>>4&7', '>>10']) {
    const pattern = String.raw`(,(@)=@${size})` + beginning;
    script = replaced(script, pattern, (head, ...names) => head + begin(...names));
  }
  const filling = String.raw`\{var (@)=(@)\.pop\(\),(@)=\2\.pop\(\),(@)=\3\.length;\4<\1&&\2\.push\(\3,\1\),\3\[\4\]=`;
  const fill = (at, stack, block) =>
    `{var ${at}=${stack}.pop(),${block}=${stack}.pop();${at}+1<${block}.length&&${stack}.push(${block},${at}+1),${block}[${at}]=`;
  return `${replaced(script, filling, fill)}\n${emptyBlock}`;
}

/** V8 keeps one flat copy of each property's name, and compares two of those by their addresses. */
function internedString(string) {
  return Object.keys({ __proto__: null, [string]: 0 })[0];
}

/** `Marshal`'s decoder returns each string as a slice of the file, which is slow to hash and to compare. */
function withInternedStrings(script) {
  const reading = String.raw`(readstr:function\(@\)\{var @=this\.i;return this\.i=@\+@,)(this\.s\.substring\(@,@\+@\))`;
  return `${replaced(script, reading, (head, slice) => `${head}${internedString.name}(${slice})`)}\n${internedString}`;
}

/** Each replacement is made whole or not at all, so a release with another runtime is only slower. */
function withFasterRuntime(script) {
  for (const patch of [withoutScanOfStrings, withExactBlocks, withInternedStrings]) {
    try {
      script = patch(script);
    } catch {
      // It keeps its own.
    }
  }
  return script;
}

module.exports = { withFasterRuntime };

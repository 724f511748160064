// Finds a place in the compiler's minified script by its shape, since the names change with every release.
'use strict';

const NAME = '[\\w$]+';
const literally = name => name.replaceAll('$', '\\$');

/** The one match of a pattern, in which `@` stands for any name. Throws if there are more, or none. */
function only(script, pattern) {
  const matches = [...script.matchAll(new RegExp(pattern.replaceAll('@', NAME), 'g'))];
  if (matches.length !== 1) throw new Error(`${matches.length} places match ${pattern}`);
  return matches[0];
}

module.exports = { literally, only };

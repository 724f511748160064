// Opens a few places in the compiler's minified script to `$farm`. Each is found by its shape, since
// the names change with every release.
'use strict';
const { withFasterRuntime } = require('./primitives.cjs');
const { literally, only } = require('./shapes.cjs');

const constantHolding = (script, magic) => literally(only(script, `,(@)="${magic}\\d+"`)[1]);

/** Makes calls of a function declaration go to `$farm[hook](original, ...arguments)`. */
function intercept(script, name, hook) {
  const { 0: head, index } = only(script, `function ${literally(name)}\\(`);
  const wrapper = `${head}...a){return $farm.${hook}($farm_${hook},...a)}function $farm_${hook}(`;
  return script.slice(0, index) + wrapper + script.slice(index + head.length);
}

/** Hands each OCaml `ref` to `$farm.cell` as it is made. The global ones hold counters and the last call's options. */
function exposeCells(script) {
  const written = new Set([...script.matchAll(/(?<![\w$.])([\w$]{2,})\[1\](?=\+\+|=[^=])/g)].map(match => match[1]));
  const expose = (declaration, name, cell) => (written.has(name) ? `${name}=$farm.cell(${cell})` : declaration);
  const exposed = script.replace(/(?<![\w$.])([\w$]{2,})=(\[0,[\w$]+\])/g, expose);
  if (exposed === script) throw new Error('no global variable was found');
  return exposed;
}

/** The script with its hooks, or null for a release that we do not recognise. */
function instrument(script) {
  try {
    const core = constantHolding(script, 'MCORE');
    const decodeCore = only(script, `function (@)\\(r\\)\\{if\\(@\\(${core},r\\)\\)return `)[1];
    const mi = constantHolding(script, 'MINTF');
    const unmarshal = only(script, `function (@)\\(r,@\\)\\{try\\{var @=\\[0,@\\(${mi},@\\)\\]`)[1];
    const index = `function (@)\\(r,@\\)\\{return @\\(@,${literally(unmarshal)}\\(r,@\\)\\)\\}`;
    const decodeInterface = only(script, index)[1];
    // The one collector of errors and warnings, which the compiler never empties.
    const collector = 'var (@)=(@\\((?:@)?\\));(?=function @\\(r\\)\\{var @=@\\((?:@)?\\);return @\\(\\1,function)';
    const [declaration, diagnostics, create] = only(script, collector);
    const clear = `$farm.clearDiagnostics=()=>{${diagnostics}=${create}};`;
    script = exposeCells(withFasterRuntime(script.replace(declaration, () => declaration + clear)));
    return intercept(intercept(script, decodeCore, 'decodeCore'), decodeInterface, 'decodeInterface');
  } catch {
    return null;
  }
}

/** The script's string literals that could be part of a name, for the calls that the compiler inserts. */
function namesIn(script) {
  return [...new Set(script.match(/(?<=")[\w$/.*-]*(?=")/g))];
}

module.exports = { instrument, namesIn };

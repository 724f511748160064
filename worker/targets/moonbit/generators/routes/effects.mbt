// What an operand may do besides giving its value. The layout is that of forms.mbt. The simplest come first.

//= traced operands
loud ¦ { println(«#»); «x» }
loud ¦ trace(«x», «#») ¦ fn[X] trace(a : X, n : Int) -> X { println(n); a }
loud ¦ { let y = «x»; println(«#»); y }

//= opaque operands
any ¦ opaque(«x») ¦ #inline(never)¶fn[X] opaque(a : X) -> X { a }

//= globals
any ¦ $n ¦ let $n : $T = [«=x»][0]

//= jumps
jump ¦ ({ «jump» } : $T)
jump ¦ if [true][0] { «jump» } else { «!x» }
jump ¦ { if [false][0] { «!jump» }; «x» }

//= async operands
async ¦ later(«x») ¦ async fn[X] later(a : X) -> X noraise { a }
suspending ¦ pause(«x») ¦ async fn[X] suspend(f : ((X) -> Unit) -> Unit) -> X noraise + nocancel = "%async.suspend"¶async fn[X] pause(a : X) -> X noraise { suspend(k => paused.push(() => k(a))) }

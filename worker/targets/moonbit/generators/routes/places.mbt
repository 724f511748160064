// Where a literal may stand. One to a line: statements that print `true` ¦ declarations.
// `$v` is the literal, `$T` its type, and `$w` the same value in its plainest spelling.

//= literals
println(($v : $T) == $w)
println($n == $w) ¦ let $n : $T = $v
println($N == $w) ¦ const $N : $T = $v
println($n() == $w) ¦ fn $n(a? : $T = $v) -> $T { a }
println($n[1] == $w) ¦ let $n : ReadOnlyArray[$T] = [$w, $v]
println($n[0] == $w) ¦ let $n : FixedArray[$T] = [$v]
println($n == Some(($w, 1))) ¦ let $n : ($T, Int)? = Some(($v, 1))
println("\{$N}" == "\{($w : $T)}") ¦ const $N : $T = $v
println($Na == "\{($w : $T)}") ¦ const $N : $T = $v¶const $Na : String = "\{$N}"

//= literal patterns
println(($w : $T) is ($v))
println(([$w] : Array[$T]) is [$v])
println(($w : $T) is $N) ¦ const $N : $T = $v
println(($w : $T) is ($N..=$N)) ¦ const $N : $T = $v
println(match ([$w] : Array[$T])[0] { $v if [false][0] => false; $w => true; _ => false })
println(($w : Json) is ($v))

//= literal keys
println(({ $v: 1 } : Map[$T, Int]).contains($w))
println(({ $w: 1, $v: 2 } : Map[$T, Int]).length() == 1)
println(({ $w: 1 } : Map[$T, Int]) is { $v: 1, .. })
println(match ({ $w: 1 } : Map[$T, Int]) { { $v: 2, .. } | { $w? : None, .. } => false; _ => true })
println($N($w) is { $v: true, .. }) ¦ struct $N($T)¶fn $N::get(a : $N, key : $T) -> Bool? { Some(a.0 == key) }

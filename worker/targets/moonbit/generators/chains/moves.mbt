// Ways to pass ownership on. One to a line: name ¦ a block that gives the value of `$e` back ¦ declarations.
// `$v` makes another value of its type `$T`. `$yes` and `$no` are conditions that the optimiser cannot see through.
// No line may make a cycle, or let a global grow.

unused ¦ let y = $e; let _ = $v; ignore($v); let _z = (y, $v); y
unused ¦ ignore(if $yes { $v } else { $v }); let _ = match $yes { true => [$v]; _ => [] }; $e
unused ¦ ($e, $v).0
unused ¦ [$v, $e][1]
unused ¦ let y = $e; ignore([y, $v].length()); ignore(Some(y) is None); ignore(() => y); y
unused ¦ let (y, _) = if $yes { ($e, $v) } else { ($v, $v) }; y
unused ¦ match ($v, $e) { (_, y) => y }
unused ¦ $n($v, $e) ¦ fn $n(_ : $T, y : $T) -> $T { y }
unused ¦ let y = $e; $n(y) |> ignore; let _ = try? $nb(y); y ¦ fn $n(y : $T) -> $T { y }¶fn $nb(y : $T) -> $T raise { if $no { fail("") }; y }
branch ¦ let y = $e; let z = $v; if $yes { y } else { z }
branch ¦ let y = $e; let z = Some($v); if $no && z is Some(w) { w } else { y }
branch ¦ let y = Some($e); let z = Some($v); if ($yes || z is None) && y is Some(w) { w } else { z.unwrap() }
branch ¦ let y = $e; let z = $v; match [3][0] { 0 | 1 => z; 2 => $v; 3..<5 => y; _ => panic() }
branch ¦ let y = $e; let z = $v; match [1][0].to_string() { "0" => z; "1" => y; _ => $v }
overwrite ¦ let mut y = $v; y = $e; y = y; y
overwrite ¦ let mut y = $e; let z = y; y = $v; ignore(y); z
overwrite ¦ let mut y = $v; if $yes { y = $e }; if $no { y = $v }; y
overwrite ¦ let mut y = $e; let mut z = $v; for _ in 0..<2 { let w = y; y = z; z = w }; y
overwrite ¦ let mut y = $e; (y, { y = $v; y }).0
overwrite ¦ let mut y = $e; $n(y, { y = $v; $v }) ¦ fn $n(y : $T, _ : $T) -> $T { y }
overwrite ¦ let mut y = Some($e); match y { Some(z) => { y = None; ignore($v); z }; None => $v }
overwrite ¦ let mut y = $e; $n(y, () => y = $v) ¦ fn $n(y : $T, f : () -> Unit) -> $T { f(); f(); y }
overwrite ¦ let mut y = $v; let z = $e; $n(() => y = z); y ¦ #locals(f)¶fn $n(f : () -> Unit) -> Unit { f() }
overwrite ¦ let mut y = $e; fn f() { y = $v }; let z = y; f(); f(); z
field ¦ let r : Ref[$T] = { val: $e }; let y = r.val; r.val = $v; r.val = $v; y
field ¦ let r : Ref[$T] = { val: $e }; r.val = r.val; r.val
field ¦ let r : Ref[$T] = { val: $e }; $n(r.val, r) ¦ fn $n(y : $T, r : Ref[$T]) -> $T { r.val = $v; r.val = $v; y }
field ¦ let r : Ref[$T] = { val: $e }; $n(r, r) ¦ fn $n(r : Ref[$T], s : Ref[$T]) -> $T { let y = r.val; s.val = $v; s.val = $v; y }
field ¦ let r : Ref[($T, Int)] = { val: ($e, 1) }; $n(r.val.0, r) ¦ fn $n(y : $T, r : Ref[($T, Int)]) -> $T { r.val = ($v, 2); r.val = ($v, 3); y }
field ¦ let r : Ref[($T)?] = { val: Some($e) }; match r { { val: Some(y) } if { r.val = None; ignore($v); $yes } => y; _ => $v }
field ¦ let r : $N = { a: $e, b: $v }; let y = r.a; r.a = r.b; r.b = y; r.b ¦ struct $N { mut a : $T; mut b : $T }
field ¦ let r : Ref[$T] = { val: $e }; let s = Ref::{ val: r }; s.val.val = { let y = r.val; s.val = { val: $v }; y }; r.val
mutable-payload ¦ guard $N::A(a=$e) is (A(a~) as y) else { panic() }; y.a = $v; y.a = $v; a ¦ enum $N { A(mut a~ : $T); B }
mutable-payload ¦ guard $N::A(a=$v) is (A(_) as y) else { panic() }; y.a = $e; y.a = y.a; y.a ¦ enum $N { A(mut a~ : $T); B }
element ¦ let a : FixedArray[$T] = [$e]; let y = a[0]; a[0] = $v; a[0] = $v; y
element ¦ let a : FixedArray[$T] = [$e]; a[0] = a[0]; a[0]
element ¦ let a = [$e]; $n(a[0], a) ¦ fn $n(y : $T, a : Array[$T]) -> $T { a[0] = $v; a[0] = $v; y }
element ¦ let a = [$e]; for y in a { a[0] = $v; a[0] = $v; break y } nobreak { $v }
element ¦ let a = [$e]; match a { [y] => { a[0] = $v; a[0] = $v; y }; _ => $v }
element ¦ let a = [$e]; let y = a[:]; for _ in 0..<9 { a.push($v) }; y[0]
element ¦ let a = [$v, $e].mut_view(); a[0] = a[1]; a[1] = $v; a[0]
element ¦ let a = [$e]; a[{ for _ in 0..<9 { a.push($v) }; 0 }]
element ¦ let a = [$v]; a[0] = { for _ in 0..<9 { a.push($v) }; $e }; a[0]
fill ¦ let a = FixedArray::make(3, $v); a.fill($e, start=1); a.fill(a[1]); a[0]
fill ¦ let y = $e; ignore(FixedArray::make(0, y)); ignore(Array::make(0, $v)); FixedArray::make(1, y)[0]
fill ¦ let y = $e; let a = [$v]; a.fill(y, start=0, end=0); ([] : FixedArray[$T]).fill(y); a.fill(y); a[0]
blit ¦ let a : FixedArray[$T] = [$e, $v, $v]; a.blit_to(a, len=2, dst_offset=1); a[1]
blit ¦ let a : FixedArray[$T] = [$v, $v, $e]; a.blit_to(a, len=2, src_offset=1); a.blit_to(a, len=3); a[1]
blit ¦ let a : FixedArray[$T] = [$v, $v]; ([$v, $e] : FixedArray[$T]).blit_to(a, len=2); a[1]
blit ¦ let a = [$v]; [$v, $e][:].blit_to(a); a[1]
blit ¦ (([$v] : FixedArray[$T]) + [$e])[1]
array-library ¦ let a = [$e]; a.push($v); a.insert(0, $v); a.swap(1, 2); a.pop().unwrap()
array-library ¦ let a = [$v, $e, $v]; ignore(a.remove(0)); a.truncate(1); a.shrink_to_fit(); a.reserve_capacity(9); a[0]
array-library ¦ let a = [$v, $e, $v]; let b = a.drain(0, 2); a.clear(); a.append(b); a.append(a); a.resize(6, $v); a[3]
array-library ¦ let a = [$e, $v]; a.rev_in_place(); a.map_in_place(y => y); a.retain(_ => $yes); a.rev()[0]
array-library ¦ [[$v], [$e]].flatten().repeat(2).filter(_ => $yes).map(y => (y, 1))[1].0
array-library ¦ ([$v] + [$e]).chunks(1)[1][0]
array-library ¦ let a = [(2, $v), (1, $e), (3, $v)]; a.sort_by_key(y => y.0); a[0].1
array-library ¦ let a = [$v, $e]; ignore(a.pop()); a.release_unused(placeholder=$v); a.push($e); FixedArray::from_array(a)[1]
array-library ¦ [$v, $e].fold(init=$v, (_, y) => y)
spread ¦ [..[$v][:], $e, ..[$v].iter()][1]
comprehension ¦ [for y in [$v, $e] if $yes => y][1]
comprehension ¦ let y = $e; ([for _ in 0..<2 => y] : FixedArray[$T])[1]
iterator ¦ [$e, $v].iter().map(y => Some(y)).take(1).to_array()[0].unwrap()
iterator ¦ for y in [$e, $v].iter() { break y } nobreak { $v }
iterator-literal ¦ [|$v, ..[|$e|]|].last().unwrap()
iterator-literal ¦ [|$e, $v|].next().unwrap()
iterator-literal ¦ [|for y in [$e, $v] => y|].next().unwrap()
map ¦ let m = { "a": $v, "b": $v }; m["a"] = $e; m.remove("b"); for _, y in m { break y } nobreak { $v }
deque ¦ let d = @deque.from_array([$v, $v]); ignore(d.pop_front()); d.push_back($e); d.push_back($v); d.push_front($v); d[2]
queue ¦ let q = @queue.from_array([$v, $e, $v]); ignore(q.pop()); q.pop().unwrap()
list ¦ @list.from_array([$v, $e]).map(y => y).filter(_ => $yes).rev().head().unwrap()
hashmap ¦ let m = @hashmap.from_array([(1, $v)]); for i in 0..<9 { m[i] = $v }; m[3] = $e; m.remove(2); m.copy()[3]
sorted-map ¦ let m = @sorted_map.from_array([(1, $v), (2, $v), (3, $e)]); m.remove(2); m[3]
global ¦ $n.val = Some($e); let y = $n.val.unwrap(); $n.val = None; y ¦ let $n : Ref[($T)?] = { val: None }
global ¦ $n[0] = $e; $nb($n[0]) ¦ let $n : FixedArray[$T] = [$v]¶fn $nb(y : $T) -> $T { $n[0] = $v; $n[0] = $v; y }
global ¦ let mut y = $n; let z = [$n, y]; y = $e; ignore(z); if $no { $n } else { y } ¦ let $n : $T = $v
global ¦ let (y, _) = $n; let z = [y, $n.0, $e]; z[2] ¦ let $n : ($T, Int) = ($v, 1)
call ¦ $n($e) ¦ #inline(never)¶fn[X] $n(y : X) -> X { y }
call ¦ let y = $e; $n(y, y) ¦ #inline(never)¶fn $n(y : $T, z : $T) -> $T { if $yes { y } else { z } }
call ¦ $n($e, $v) ¦ #inline¶fn $n(y : $T, z : $T) -> $T { if $yes { return y }; z }
call ¦ let f = [$n][0]; f($e, $v) ¦ fn $n(y : $T, _ : $T) -> $T { y }
owned ¦ $n($e, $v) ¦ #owned(y, z)¶fn $n(y : $T, z : $T) -> $T { if $yes { y } else { z } }
owned ¦ let y = $e; ignore($n(y, y)); [$n][0](y, $v) ¦ #owned(z)¶#inline(never)¶fn $n(y : $T, z : $T) -> $T { if $no { z } else { y } }
owned ¦ $n($v, $e, 3) ¦ #owned(y)¶fn[X] $n(y : X, z : X, n : Int) -> X { if n == 0 { y } else { $n(z, y, n - 1) } }
owned ¦ (1 as &$N).$n($e, $v) ¦ trait $N { $n(Self, $T, $T) -> $T }¶#owned(y, _z)¶impl $N for Int with $n(_, y, _z) { y }
function-reference ¦ let f : FuncRef[($T) -> $T] = y => y; ignore([f]); $e
recursion ¦ $n($v, $e, 3) ¦ fn $n(y : $T, z : $T, n : Int) -> $T { if n == 0 { y } else { $n(z, y, n - 1) } }
recursion ¦ $n($e, $v, 2) ¦ fn $n(y : $T, z : $T, n : Int) -> $T { if n == 0 { z } else { $n(y, y, n - 1) } }
recursion ¦ $n(($e, $v), 2) ¦ fn $n(y : ($T, $T), n : Int) -> $T { if n == 0 { y.0 } else { $n((y.0, $v), n - 1) } }
recursion ¦ let y = $e; fn f(n : Int) -> $T { if n == 0 { y } else { [f(n - 1)][0] } }; f(2)
recursion ¦ let y = $e; fn f(n : Int) -> $T { if n == 0 { y } else { [f][0](n - 1) } }; f(2)
letrec ¦ let y = $e; letrec f = (n : Int) => if n == 0 { y } else { g(n, y) } and g = (n, _ : $T) => f(n - 1); [f][0](1)
letrec ¦ let y = $e; let z = $v; letrec f = (n : Int) => if n == 0 { y } else { [g][0](n) } and g = (n : Int) => if n < 0 { z } else { [f][0](n - 1) }; f(1)
closure ¦ let y = $e; let z = $v; let f = [() => y, () => z]; ignore(f[0]()); f[0]()
closure ¦ (y => () => (z : $T) => (y, z).0)(($e : $T))()($v)
closure ¦ let y = $e; fn f(z : $T) -> $T { if $yes { y } else { z } }; if $yes { f($v) } else { f(y) }
closure ¦ let y = $e; fn f() { y }; fn g() { ignore(f()); f() }; [g][0]()
closure ¦ let y = $e; let z = $v; fn f(n : Int) -> $T { if n == 0 { y } else if n < 0 { z } else { f(n - 1) } }; if $yes { y } else { f(1) }
closure ¦ let mut y = $v; let z = $e; let f = [() => y = z]; f[0](); f[0](); y
partial-application ¦ let y = $e; let f = $n(y, z=_); ignore(f($v)); f($v) ¦ fn $n(y : $T, z~ : $T) -> $T { ignore(z); y }
optional-argument ¦ ignore($n()); $n(y=$e) ¦ fn $n(y? : $T = $v) -> $T { y }
optional-argument ¦ $n(y?=Some($e), z?=None) ¦ fn[X] $n(y? : X = panic(), z? : X = y) -> X { z }
optional-argument ¦ $n(y=$e, z=$v) ¦ fn $n(y? : $T, z? : $T) -> $T { y.unwrap_or(z.unwrap()) }
operator ¦ let mut y = $N($e, 0); y += -y; y.0 ¦ struct $N($T, Int)¶impl Add for $N with add(_, y) { y }¶impl Neg for $N with neg(y) { y }
operator ¦ let a = [$N($v, 0)]; a[0] += $N($e, 1); a[0].0 ¦ struct $N($T, Int)¶impl Add for $N with add(_, y) { y }
trait-object ¦ (1 as &$N).$n($v, $e) ¦ trait $N { $n(Self, $T, $T) -> $T }¶impl $N for Int with $n(_, _, y) { y }
trait-object ¦ try! ([1] as &$N).$n(y=$e) ¦ trait $N { $n(Self, y? : $T) -> $T raise = _ }¶impl $N with $n(_, y?) { y.unwrap() }¶impl $N for Array[Int]
trait-object ¦ let r : Ref[&$N] = { val: $Ns($e, 1) }; r.val.$n(() => r.val = $Ns($v, 2)) ¦ trait $N { $n(Self, () -> Unit) -> $T }¶struct $Ns($T, Int)¶impl $N for $Ns with $n(y, f) { f(); f(); y.0 }
cascade ¦ [$v]..push($e)..push($v).get(1).unwrap()
loop ¦ for i = 0, y = $v, z = $e; i < 3; { continue i + 1, z, y } nobreak { y }
loop ¦ for i = 0, y = $e, z = $v; i < 2; { continue i + 1, y, y } nobreak { z }
loop ¦ for i = 0, y = $e, _z = $v; i < 2; i = i + 1, _z = $v { if $yes { continue } } nobreak { y }
loop ¦ let y = $e; let mut n = 0; while n < 3 { let z = $v; n += 1; if n == 1 { continue }; if $yes { break y }; ignore([z]) } nobreak { $v }
loop ¦ let mut y = Some($e); let mut z = $v; while y is Some(w) { y = None; z = w }; z
loop ¦ let y = $e; for z in [$v, $v]; last = $v { ignore([z, last]); continue y } nobreak { last }
loop ¦ let y = $e; let z = $v; for _ in 0..<[0][0] { ignore([y, z]) }; y
loop ¦ let y = $e; l~: for _ in 0..<2 { let z = $v; for w in [y] { if $yes { break l~ w }; ignore([z]) } } nobreak { $v }
loop ¦ let y = $e; l~: for z in [$v, $v] { for w in [z, y].iter() { if $yes { continue l~ }; ignore([w]) } } nobreak { y }
loop ¦ for (y, _) in [($e, $v)] { break y } nobreak { $v }
labelled-block ¦ l~: { let z = $v; if $yes { break l~ $e }; z }
labelled-block ¦ l~: { [$v, if $yes { break l~ $e } else { $v }][0] }
return ¦ let z = $v; if $yes { return $e }; z
return ¦ ($v, if $yes { return $e } else { $v }).0
return ¦ $n($v, if $yes { return $e } else { 1 }) ¦ fn $n(y : $T, _ : Int) -> $T { y }
return ¦ let r : Ref[$T] = { val: $v }; r.val = if $yes { return $e } else { $v }; r.val
return ¦ let mut z = $v; for y in [$e, $v].iter() { if $yes { return y }; z = y }; z
return ¦ let z = $v; guard $no else { return $e }; z
raise ¦ try { let z = $v; if $yes { raise $N($e) }; z } catch { $N(y) => y } ¦ suberror $N { $N($T) }
raise ¦ try [$v, $n($e), $v][0] catch { $N(y, _) => y; _ => $v } ¦ suberror $N { $N($T, $T) }¶fn $n(y : $T) -> $T raise { let z = $v; if $yes { raise $N(y, z) }; z }
raise ¦ let y = $e; $n($v) catch { _ => y } ¦ suberror $N { $N($T) }¶fn $n(y : $T) -> $T raise { if $yes { raise $N(y) }; y }
raise ¦ let z = $v; $n($e) catch { _ => z } ¦ fn[X] $n(y : X) -> X raise { if $no { fail("") }; y }
raise ¦ try $n($e) catch { _ => $v } noraise { y => y } ¦ fn $n(y : $T) -> $T raise { if $no { fail("") }; y }
raise ¦ let y = $e; try $n($v) catch { _ => $v } noraise { _ => y } ¦ fn $n(y : $T) -> $T raise { if $no { fail("") }; y }
raise ¦ let mut y = $v; try { y = $e; y = $n(y) } catch { _ => () }; y ¦ fn $n(y : $T) -> $T raise { if $yes { fail("") }; y }
raise ¦ $nb($e) catch { $N(y) => y } ¦ suberror $N { $N($T) }¶fn $n(y : $T) -> Unit raise $N { raise $N(y) }¶fn $nb(y : $T) -> $T raise $N { let z = $v; $n(y) catch { e => raise e }; z }
raise ¦ [$e, $v].map(y => $n(y))[1] catch { $N(y) => y } ¦ suberror $N { $N($T) }¶fn $n(y : $T) -> $T raise $N { if $yes { raise $N(y) }; y }
raise ¦ FixedArray::makei(3, i => if i == 2 { raise $N($e) } else { $v })[0] catch { $N(y) => y } ¦ suberror $N { $N($T) }
raise ¦ ([for i in 0..<3 => if i == 2 { raise $N($e) } else { $v }] : FixedArray[$T])[0] catch { $N(y) => y } ¦ suberror $N { $N($T) }
raise ¦ let y = $e; ignore($n(() => y)); try! $n(fn() raise { y }) ¦ fn[X] $n(f : () -> X raise?) -> X raise? { f() }
raise ¦ let f : ($T) -> $T raise = $n; try! f($e) ¦ fn $n(y : $T) -> $T raise { y }
defer ¦ let mut y = $e; defer { y = $v; y = $v }; y
defer ¦ let r : Ref[$T] = { val: $e }; defer { r.val = $v; r.val = $v }; if $yes { return r.val }; $v
defer ¦ let mut y = $v; for z in [$e] { defer { y = z }; if $yes { break } }; y
defer ¦ let mut y = $v; try { let z = $e; defer { y = z }; fail("") } catch { _ => y }
errdefer ¦ let mut y = $v; try { let z = $e; errdefer { y = z }; fail("") } catch { _ => y }
errdefer ¦ try! $n($e) ¦ fn $n(y : $T) -> $T raise { let z = [$v]; errdefer z.push(y); if $no { fail("") }; y }
pattern ¦ match (Some($v), Some($e)) { (Some(y), None) | (_, Some(y)) => y; _ => $v }
pattern ¦ match ($v, Some($e)) { (y, Some(_)) if $no => y; (_, Some(_) as y) => y.unwrap(); (y, _) => y }
pattern ¦ match Some($e) { Some(y) if [$v] is [z] && $no => (y, z).1; Some(y) if Some(y) is Some(z) => z; _ => $v }
pattern ¦ match [$v, $e, $v] { [.. rest, _] if $no => rest[0]; [_, .. rest, _] => rest[0]; _ => $v }
pattern ¦ for rest = [$v, $e][:] { match rest { [y] => break y; [_, .. more] => continue more; [] => break $v } }
pattern ¦ match { 1: $v, 2: $e } { { 1: y, 3: _, .. } | { 2: y, .. } => y; _ => $v }
pattern-default ¦ match Some($e) { Some(y) | (None with y = $v) => y }
pattern-default ¦ match [$v, $v] { [y] | (_ with y = $e) => y }
interpolation ¦ let y = $N($e, 1); ignore("a\{y}b\{$N($v, 2)}"); y.0 ¦ struct $N($T, Int)¶impl Show for $N with output(y, out) { out.write_object(y.1) }
regex ¦ let z = $v; if "a\{[1][0]}" =~ (re"^a", after=rest) && rest.length() == 1 { $e } else { z }
async ¦ let r = []; let y = $e; $n(() => r.push($nb(y))); r[0] ¦ fn $n(f : async () -> Unit noraise) = "%async.run"¶async fn $nb(y : $T) -> $T noraise { y }
async ¦ let r = []; let y = $e; $n(() => { let z = $v; for i = 0, w = y; i < 2; { continue i + 1, $nb(w) } nobreak { r.push(w); r.push(z) } }); r[0] ¦ fn $n(f : async () -> Unit noraise) = "%async.run"¶async fn[X] $nb(y : X) -> X noraise { y }
async ¦ let r = []; let y = $e; $n(() => r.push($nb(y) catch { $N(z) => z; _ => $v })); r[0] ¦ fn $n(f : async () -> Unit noraise) = "%async.run"¶suberror $N { $N($T) }¶async fn $nb(y : $T) -> $T { let z = [$v]; defer z.push(y); if $yes { raise $N(y) }; z[0] }
suspend ¦ let r = []; let k = []; $n(() => { let z = $v; r.push($nb(f => k.push(f))); r.push(z) }); k[0]($e); r[0] ¦ fn $n(f : async () -> Unit noraise) = "%async.run"¶async fn[X] $nb(f : ((X) -> Unit) -> Unit) -> X noraise + nocancel = "%async.suspend"
suspend ¦ let y = $e; $n(() => { let z = [y, $v]; z.push($nb(_ => ())) }); y ¦ fn $n(f : async () -> Unit noraise) = "%async.run"¶async fn[X] $nb(f : ((X) -> Unit) -> Unit) -> X noraise + nocancel = "%async.suspend"
letrec ¦ let y = $e; letrec f = (n : Int) => if n == 0 { y } else { f(n - 1) }; [f][0](1)

// In these, `$s` is a sibling, and `$S` its type.
call ¦ $n($s, $e).1 ¦ #inline(never)¶fn $n(z : $S, y : $T) -> ($S, $T) { (z, y) }
raise ¦ let y = $e; ignore($n(y, $no)) catch { _ => () }; ignore([$n(y, $yes)]) catch { _ => () }; y ¦ fn $n(y : $T, c : Bool) -> $S raise { let z = [y]; if c { fail("") }; ignore(z); $s }
loop ¦ for i = 0, z = $s, y = $e; i < 2; { ignore([z]); continue i + 1, $s, y } nobreak { y }
global ¦ $n.val = $s; let y = $e; ignore([$n.val, $nb]); y ¦ let $n : Ref[$S] = { val: $s }¶let $nb : $S = $s
element ¦ let a = [$s]; a.push($s); a.insert(0, $s); a[0] = a[1]; a.rev_in_place(); ignore(a.remove(0)); a.fill($s); ignore(a + a); $e
optional-argument ¦ ignore($n($v)); $n($e, z=$s) ¦ fn $n(y : $T, z? : $S) -> $T { ignore([z]); y }
suspend ¦ let r = []; let k = []; let y = $e; $n(() => { let z = [$s][0]; let w = $nb(f => k.push(f)); r.push((z, y, w)) }); k[0]($s); r[0].1 ¦ fn $n(f : async () -> Unit noraise) = "%async.run"¶async fn[X] $nb(f : ((X) -> Unit) -> Unit) -> X noraise + nocancel = "%async.suspend"

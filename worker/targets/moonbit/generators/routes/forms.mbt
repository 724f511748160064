// Forms of expression that give a value back. One to a line: what it needs ¦ the expression ¦ declarations.
// A line that starts with `//=` names the topic of those below it. `expressions.py` explains the holes and the needs.
// An order of evaluation that the language leaves open has no row, such as that of a default among other arguments.

//= blocks
any ¦ { «()»; «x» }
any ¦ { let y = «x»; y }
any ¦ { let y = «x»; «()»; y }
any ¦ { let y = «w»; let y = (y, «x»); y.1 }
any ¦ { let mut y = «w»; y = «x»; y }
any ¦ { let mut y = «x»; let z = y; y = «w»; ignore(y); z }
any ¦ { let mut y = «w»; if «true» { y = «x» }; y }
any ¦ { let mut y = «x»; if «false» { y = «!w» }; y }
any ¦ { let mut y = («w», «x»); y = (y.1, y.0); y.0 }
any ¦ { let (y, _) = («x», «w»); y }
any ¦ { let (_, (y, z)) = («w», («x», «1»)); y }
any ¦ $n~: { if «true» { break $n~ «x» }; «!w» }
any ¦ $n~: { if «false» { break $n~ «!w» }; «x» }
any ¦ $n~: { ignore((«w», { break $n~ «x» }, «!w»)); «!w» }

//= dropped values
any ¦ { let _ = «w»; «x» }
any ¦ { let y = «w»; «x» }
any ¦ { ignore(«w»); «x» }
any ¦ { «w» |> ignore; «x» }
any ¦ { let mut y = «w»; y = «w»; «x» }
any ¦ match «w» { _ => «x» }
any ¦ match («w», [«w»]) { (_, [_]) => «x»; _ => «!w» }
any ¦ { for _ in [«w»] { }; «x» }
any ¦ { for i, _ in ([«w»] : FixedArray[$T]) { ignore(i) }; «x» }
any ¦ { guard Some(«w») is Some(_); «x» }
any ¦ { let _ = [«w»][:]; «x» }
any ¦ { let y = [..[«w»]]; «x» }
any ¦ { let y = "\{«1»}"; «x» }
any ¦ { let y = Ref::{ val: $w }; y.val = «w»; «x» }
any ¦ { let y = [$w]; y[«0»] = «w»; «x» }
any ¦ (_ => «~2@x»)(«1@w»)
any ¦ $n(«w», «x») ¦ fn $n(_ : $T, y : $T) -> $T { y }
any ¦ $n(«x», «w») ¦ #inline¶fn[X] $n(y : X, _ : X) -> X { y }

//= conditions
any ¦ if «true» { «x» } else { «!w» }
any ¦ if «false» { «!w» } else { «x» }
any ¦ if «false» { «!w» } else if «true» { «x» } else { «!w» }
any ¦ if «true» && «false» { «!w» } else { «x» }
any ¦ if «false» || «true» { «x» } else { «!w» }
any ¦ if «true» { «x» } else { panic() }
any ¦ if «true» { $v } else { $v }
any ¦ if Some(«x») is Some(y) && «true» { y } else { «!w» }
any ¦ if «None : ($T)?» is Some(y) && «!true» { y } else { «x» }
any ¦ { guard «true» else { «!w» }; «x» }
any ¦ { guard «false» else { «x» }; «!w» }
any ¦ { guard «Some($v) : ($T)?» is Some(y) else { «!w» }; y }
Unit ¦ if «true» { «()» }
Unit ¦ if «false» { «!()» }
Bool ¦ «true» && «x»
Bool ¦ «false» || «x»
Bool ¦ «x» && true
Bool ¦ !(!«x»)
Bool ¦ if «x» { true } else { false }
false ¦ «false» && «!true»
false ¦ «true» && false
false ¦ !«true»
true ¦ «true» || «!false»
true ¦ «false» || true
true ¦ («false» && «!true») || («true» && «true»)

//= matches
any ¦ match «x» { y => y }
any ¦ match «1» { 0 => «!w»; 1 => «x»; _ => «!w» }
any ¦ match «5» { 0 => «!w»; 1 | 2 => «!w»; 3 => «!w»; _ => «x» }
any ¦ match «2» { 0 => «!w»; 1 => «!w»; 2 => «x»; 3 => «!w»; _ => «!w» }
any ¦ match «"a"» { "" => «!w»; "a" => «x»; _ => «!w» }
any ¦ match «true» { false => «!w»; true => «x» }
any ¦ match («1», «x») { (0, _) => «!w»; (_, y) => y }
any ¦ match («w», «x», «1») { (y, _, 0) | (_, y, _) => y }
any ¦ match («x», «1») { (_, 0) => «!w»; y => y.0 }
any ¦ match [«w», «x»] { [.., y] => y; [] => «!w» }
any ¦ match «[$w, $v] : Array[$T]» { [_, .. y] => y[«0»]; [] => «!w» }
any ¦ match Some(«x») { None => «!w»; Some(y) => y }
any ¦ match «None : ($T)?» { Some(y) | (None with y = («~x»)) => y }
any ¦ match «Some($v) : ($T)?» { Some(y) | (None with y = («~!w»)) => y }
any ¦ match { 1: «x», 2: «w» } { { 1: y, .. } => y; _ => «!w» }
true ¦ «1» is 1
true ¦ «1» is _
true ¦ «1» is (0 | 1..<3)
true ¦ («1», «2») is (_, 2)
true ¦ «[1] : Array[Int]» is [..]
false ¦ [«1», «2»] is []
false ¦ Some(«1») is None

//= guards
any ¦ match «1» { _ if «true» => «x»; _ => «!w» }
any ¦ match «1» { 1 if «false» => «!w»; _ => «x» }
any ¦ match «1» { 0 if «!true» => «!w»; 1 if «false» => «!w»; 1 if «true» => «x»; _ => «!w» }
any ¦ match «x» { y if «false» => «!w»; y if «true» => y; _ => «!w» }
any ¦ match («1», «2») { (1, 0) | (_, 2) if «false» => «!w»; _ => «x» }
any ¦ match «1» { 0 | 1 if Some(«x») is Some(y) => y; _ => «!w» }

//= tuples and structs
any ¦ («x», «w»).0
any ¦ («()», «x», «1»).1
any ¦ «($v, 1) : ($T, Int)».0
any ¦ Ref::{ val: «x» }.val
any ¦ $N::{ z: «w», y: «x» }.y ¦ struct $N { z : $T; y : $T }
any ¦ $N::{ y: «x», z: «()», n: «1» }.y ¦ struct $N { y : $T; z : Unit; n : Int }
any ¦ { ..«{ y: $w, z: 1 } : $N», y: «x» }.y ¦ struct $N { y : $T; z : Int }
any ¦ { ..$N::{ y: «x», z: «1» }, z: «2» }.y ¦ struct $N { y : $T; z : Int }
any ¦ { let { y, .. } = $N::{ z: «1», y: «x» }; y } ¦ struct $N { z : Int; y : $T }
any ¦ $N(«x»).0 ¦ struct $N($T)
any ¦ $N(«()», «x», «1»).1 ¦ struct $N(Unit, $T, Int)
any ¦ $N(«x», z=«1»).y ¦ struct $N { y : $T }¶fn $N::$N(y : $T, z~ : Int) -> $N { { y, } }

//= value types
any ¦ $N::{ z: «1», y: «x» }.y ¦ #valtype¶struct $N { z : Int; y : $T }
any ¦ [$N::{ y: «x», z: «1» }][«0»].y ¦ #valtype¶struct $N { y : $T; z : Int }
any ¦ { let mut s = $N::{ y: «w», z: «x» }; s = { y: s.z, z: s.y }; s.y } ¦ #valtype¶struct $N { y : $T; z : $T }
any ¦ { let mut s = $N::{ y: «x», z: 1 }; (s, { s = { y: «w», z: 2 } }).0.y } ¦ #valtype¶struct $N { y : $T; z : Int }
any ¦ { let s = [$N::{ y: «x», z: 1 }]; let z = s[0]; s[«0»] = { y: «w», z: «2» }; z.y } ¦ #valtype¶struct $N { y : $T; z : Int }
any ¦ { ..«{ y: $v, z: 1 } : $N», z: «2» }.y ¦ #valtype¶struct $N { y : $T; z : Int }
any ¦ FixedArray::make(«2», $N::{ y: «x», z: «1» })[«1»].y ¦ #valtype¶struct $N { y : $T; z : Int }
number ¦ match $Nb(«1», «x») { $Nb(_, y) => y; $Na => «!w» } ¦ #valtype¶enum $N { $Na; $Nb(Int, $T) }
number ¦ match [$Na(«1»), $Nb(«x»)][«1»] { $Nb(y) => y; _ => «!w» } ¦ #valtype¶enum $N { $Na(Int); $Nb($T) }

//= constructors
any ¦ Some(«x»).unwrap()
any ¦ match $Na(«w», «x») { $Na(_, y) => y; $Nb => «!w» } ¦ enum $N { $Na($T, $T); $Nb }
any ¦ { let $Na(y, _) = $Na(«x», «1»); y } ¦ enum $N { $Na($T, Int) }
Unit ¦ ignore($Na(«1», «2»)) ¦ enum $N { $Na(Int, Int) }
any ¦ match $Na(«()», «x») { $Na(_, y) => y; $Nb => «!w» } ¦ enum $N { $Na(Unit, $T); $Nb }
any ¦ match $Na(z=«2@1», y=«1@x») { $Na(y~, ..) => y } ¦ enum $N { $Na(y~ : $T, z~ : Int) }
any ¦ { guard $Na(y=«w») is ($Na(_) as s); s.y = «x»; s.y } ¦ enum $N { $Na(mut y~ : $T); $Nb }
any ¦ { guard $Na(y=«x») is ($Na(y~) as s); s.y = «w»; y } ¦ enum $N { $Na(mut y~ : $T); $Nb }
any ¦ match $Nb(«x», «1») { $Nb(y, _) => y; _ => «!w» } ¦ extenum $N { $Na }¶extenum $N += { $Nb($T, Int) }
any ¦ match (Ok(«x») : Result[$T, Unit]) { Ok(y) => y; Err(_) => «!w» }
any ¦ match («x» |> $Na(«1»)) { $Na(y, _) => y } ¦ enum $N { $Na($T, Int) }

//= arrays
any ¦ [«w», «x»][«1»]
any ¦ «[$v] : Array[$T]»[«0»]
any ¦ «[$v] : FixedArray[$T]»[«0»]
any ¦ «[$v] : ReadOnlyArray[$T]»[«0»]
any ¦ ([«x», «w»] : FixedArray[$T])[«0»]
any ¦ ([«w», «x»] : ReadOnlyArray[$T])[«1»]
any ¦ ([«w», «x»] : ArrayView[$T])[«1»]
any ¦ FixedArray::make(«1», «x»)[0]
any ¦ Array::make(«1», «x»)[0]
any ¦ «[$v] : Array[$T]».get(«0»).unwrap()
any ¦ «[$v] : ReadOnlyArray[$T]».get(«0»).unwrap()
any ¦ «[$v] : ArrayView[$T]»[«0»]
any ¦ «[$v].mut_view() : MutArrayView[$T]»[«0»]
any ¦ «[$v] : FixedArray[$T]».get(«-1»).unwrap_or(«x»)
any ¦ «[$v] : ArrayView[$T]».get(«1»).unwrap_or(«x»)
any ¦ «[$w, $v] : Array[$T]»[«1»:«2»][«0»]
any ¦ «[$v, $w] : FixedArray[$T]»[:«1»][0]
any ¦ «[$w, $v] : Array[$T]».mut_view(start=«1», end=«2»)[«0»]
any ¦ [«w», ..«[$v] : Array[$T]», «w»][1]
any ¦ [..[«w»], «x», ..«[$w] : FixedArray[$T]»][1]
any ¦ { "a": «w», "b": «x» }[«"b"»]
1 ¦ [«2»].length()
1 ¦ ([«()»] : FixedArray[Unit]).length()
1 ¦ FixedArray::make(«1», «2»).length()
1 ¦ «[1, 2] : Array[Int]»[«1»:].length()

//= assignments
any ¦ { let y = [$w]; y[«0»] = «x»; y[0] }
any ¦ { let y : FixedArray[$T] = [$w]; y[«0»] = «x»; y[0] }
any ¦ { let y = [$w]; y.mut_view()[«0»] = «x»; y[0] }
any ¦ { let y = [[$w]]; y[«0»][«0»] = «x»; y[0][0] }
any ¦ { let y = [$w]; y.set(«0», «x»); y[0] }
any ¦ { let y = [$w]; y[0] = { y.push(«w»); «x» }; y[0] }
any ¦ { let y = [«x»]; (y[0], { y[0] = «w» }).0 }
any ¦ { let y = Ref::{ val: $w }; [y][«0»].val = «x»; y.val }
any ¦ { let s = $N::{ y: «x» }; let { y, } = s; s.y = «w»; y } ¦ struct $N { mut y : $T }
any ¦ { let y = [$w]; let mut z = y; z[«0»] = { z = [$w]; «x» }; y[0] }
any ¦ { let y = Ref::{ val: $w }; let mut z = y; z.val = { z = { val: $w }; «x» }; y.val }
any ¦ { let y = [«w»]; y..push(«w»).push(«x»); y[2] }
number ¦ { let mut y = «x»; y += { y = «w»; «0 : $T» }; y }
number ¦ { let y = [«x»]; y[«0»] *= { y[0] = «w»; «1 : $T» }; y[0] }
number ¦ { let y = Ref::{ val: «x» }; [y][«0»].val -= { y.val = «w»; «0 : $T» }; y.val }
number ¦ { let y = { 1: «x» }; y[«1»] += «0 : $T»; y[1] }
any ¦ { «[1] : Array[Int]»[«0»] = «2»; $v }
any ¦ { «[1] : FixedArray[Int]»[«0»] += «2»; $v }
any ¦ { «{ val: $v } : Ref[$T]».val = «w»; $v }
any ¦ { Ref::{ val: «x» }.val = «w»; $v }
any ¦ { «{ val: 1 } : Ref[Int]».val += «2»; $v }
any ¦ { «{ 1: $v } : Map[Int, $T]»[«1»] = «w»; $v }
any ¦ { guard $Na(y=«w») is ($Na(_) as s); [() => s.y = «~x»][0](); s.y } ¦ enum $N { $Na(mut y~ : $T); $Nb }
Unit ¦ { «{ val: () } : Ref[Unit]».val = «()» }
Unit ¦ «[1] : Array[Int]».push(«2»)

//= operators
number ¦ «x» + «0 : $T»
number ¦ «x» - «0 : $T»
number ¦ «1 : $T» * «x»
number ¦ «x» / «1 : $T»
number ¦ «0 : $T» * «1 : $T» + «x»
integer ¦ «x» + «1 : $T» % «1 : $T»
integer ¦ «x» << «0»
integer ¦ «x» >> «0»
integer ¦ «x» | «0 : $T»
integer ¦ «x» & «x»
integer ¦ «0 : $T» ^ «x»
1 ¦ -«-1»
1 ¦ «2» / «2»
1 ¦ «4» % «3»
any ¦ if «4L» / «2L» == 2L { $v } else { $w }
any ¦ if «5U» % «3U» == 2U { $v } else { $w }
1 ¦ «9».compare(«8»)
1 ¦ «9.0».compare(«8.0»)
1 ¦ «9L».compare(«8L»)
any ¦ if «1».compare(«2») < 0 { $v } else { $w }
any ¦ if «'a'».compare(«'b'») < 0 { $v } else { $w }
any ¦ if «1» < «2» { $v } else { $w }
1 ¦ «1.5».to_int()
1 ¦ «1L».to_int()
1 ¦ «2».ctz()
true ¦ «1» < «2»
true ¦ «9U» >= «8U»
true ¦ «9L» > «8L»
true ¦ «1.5» <= «2.5»
true ¦ «()» == «()»
true ¦ «true» == «true»
true ¦ «"a"» < «"b"»
true ¦ («1», «2») == («1», «2»)
true ¦ «b"a"» == «b"a"»
false ¦ «Some(1) : Int?» == «None : Int?»
any ¦ ($N(«w») + $N(«x»)).0 ¦ struct $N($T)¶impl Add for $N with add(_, y) { y }
any ¦ «$N($v) : $N»[«0»] ¦ struct $N($T)¶#alias("_[_]")¶fn $N::at(y : $N, _ : Int) -> $T { y.0 }

//= text
1 ¦ "\{«1»}".length()
1 ¦ «"a"».length()
1 ¦ («"a"» + «""»).length()
1 ¦ «"\u{1}"»[«0»].to_int()
1 ¦ «b"\x01"»[«0»].to_int()
1 ¦ «"ab"»[«1»:«2»].length()
1 ¦ «b"ab"»[«1»:«2»].length()
true ¦ "\{«1»}`${\{«"a"»}\\\{«true»}" == "1`${a\\true"
true ¦ b"\{«1»}\xff\{«"é"»}" == b"1\xff\xc3\xa9"
true ¦ ([«'a'», ..«"b"», «'😀'»] : String) == "ab😀"
true ¦ ([«b'a'», ..«b"b"», «b'\x00'»] : Bytes) == b"ab\x00"
true ¦ ({ "a": «1».to_json(), "b": [«true».to_json()] } : Json) is { "a": 1, "b": [true], .. }
true ¦ { let y = StringBuilder(); y <+ "\{«1»}a\{«"b"»}"; y.to_string() == "1ab" }
true ¦ «"ab"» =~ re"b"
any ¦ if «"ab"» =~ (re"a", after=y) && «true» { «x» } else { «!w» }
any ¦ lexmatch «"ab"» with longest { (re"^a", after=_) => «!w»; re"^ab$" => «x»; _ => «!w» }

//= calls
any ¦ $n(«x», «w») ¦ fn $n(y : $T, z : $T) -> $T { ignore(z); y }
any ¦ $n(«()», «x», «1») ¦ #inline(never)¶fn[A, B, C] $n(_ : A, y : B, _ : C) -> B { y }
any ¦ $n(«w», «x», «true») ¦ #inline¶fn $n(z : $T, y : $T, c : Bool) -> $T { if c { return y }; z }
any ¦ $n(«x», «false») ¦ fn $n(y : $T, c : Bool) -> $T { if c { y } else { y } }
any ¦ $n(«w», «x», «1») ¦ fn $n(y : $T, z : $T, n : Int) -> $T { if n == 0 { y } else { $n(z, y, n - 1) } }
any ¦ $n(«1@1») ¦ fn $n(n : Int) -> $T { if n == 0 { «^2@x» } else { $n(n - 1) } }
any ¦ $n() ¦ fn $n() -> $T { «^x» }
any ¦ $n() ¦ #inline¶fn $n() -> $T { return «^x» }
any ¦ «x» |> $n(«w») ¦ fn $n(y : $T, _ : $T) -> $T { y }
any ¦ $n(«w») <| «x» ¦ fn $n(_ : $T, y : $T) -> $T { y }
any ¦ «$N(1) : $N».y(«x») ¦ struct $N(Int)¶fn $N::y(_ : $N, z : $T) -> $T { z }
any ¦ «_ => $v : (Int) -> $T»(«1»)
any ¦ «$n : ($T, Int) -> $T»(«x», «1») ¦ fn $n(y : $T, _ : Int) -> $T { y }

//= labelled arguments
any ¦ $n(z=«2@w», y=«1@x») ¦ fn $n(y~ : $T, z~ : $T) -> $T { y }
any ¦ $n(«2@w», y=«1@x») ¦ fn $n(y~ : $T, _ : $T) -> $T { y }
any ¦ $n(z=«2@1», y=«1@x») ¦ fn $n(y? : $T = «^!w», z? : Int = «^!1») -> $T { y }
any ¦ $n(«1») ¦ fn $n(_ : Int, y? : $T = «^x») -> $T { y }
any ¦ $n() ¦ fn $n(z? : $T = «^w», y? : $T = «^x») -> $T { y }
any ¦ $n(y?=«None : ($T)?») ¦ fn $n(y? : $T = «^x») -> $T { y }
any ¦ $n(z=«2@1», y=«1@x») ¦ fn $n(y? : $T, z? : Int) -> $T { y.unwrap() }
any ¦ $n(«x») ¦ fn $n(z : $T, y? : $T = z) -> $T { y }
any ¦ $n(z=«1@w») ¦ fn $n(z? : $T = «^!w», y? : $T = { ignore(z); «^2@x» }) -> $T { y }
any ¦ $n(y?=«Some($v) : ($T)?») ¦ fn $n(y? : $T = «^!w») -> $T { y }
any ¦ $n(old=«x») ¦ #label_migration(y, alias=old)¶fn $n(y? : $T = «^!w») -> $T { y }
any ¦ old_$n(«1») ¦ #alias(old_$n)¶fn $n(_ : Int, y? : $T = «^x») -> $T { y }
any ¦ $n(«1») ¦ struct $N {}¶#as_free_fn($n)¶fn $N::y(_ : Int, z? : $T = «^x») -> $T { z }
any ¦ $n(«~1») catch { _ => «x» } ¦ fn $n(_ : Int, y? : $T = fail("")) -> $T raise { y }
any ¦ $n(«x», «1») ¦ #callsite(autofill(z))¶fn $n(y : $T, _ : Int, z~ : ArgsLoc) -> $T { ignore(z); y }

//= overloaded syntax
any ¦ «$N($v) : $N»[«0»:«1»] ¦ struct $N($T)¶#alias("_[_:_]")¶fn $N::part(y : $N, start? : Int, end? : Int) -> $T { y.0 }
any ¦ { let y = $N([$w]); y[«0»] = «x»; y.0[0] } ¦ struct $N(Array[$T])¶#alias("_[_]=_")¶fn $N::put(y : $N, i : Int, z : $T) -> Unit { y.0[i] = z }
any ¦ try «~$N($w) : $N»[«~0»] catch { _ => «x» } ¦ struct $N($T)¶#alias("_[_]")¶fn $N::at(_ : $N, _ : Int) -> $T raise { fail("") }
any ¦ { let mut y = $N(«w»); y *= $N(«x»); y.0 } ¦ struct $N($T)¶impl Mul for $N with mul(_, y) { y }
any ¦ ($N(«x») << «1»).0 ¦ struct $N($T)¶impl Shl for $N with shl(y, _) { y }
any ¦ (-$N(«x»)).0 ¦ struct $N($T)¶impl Neg for $N with neg(y) { y }
any ¦ for y in «$N(1) : $N» { break y } nobreak { «!w» } ¦ struct $N(Int)¶fn $N::iter(_ : $N) -> Iter[$T] { [«^x»].iter() }
any ¦ [..«$N(1) : $N»][0] ¦ struct $N(Int)¶fn $N::iter(_ : $N) -> Iter[$T] { [«^x»].iter() }
any ¦ match «$N(1) : $N» { { 1? : None, .. } => «!w»; { 1: y, .. } => y } ¦ struct $N(Int)¶fn $N::get(_ : $N, _ : Int) -> ($T)? { Some(«^x») }

//= closures
any ¦ (() => «~x»)()
any ¦ (fn(_ : $T, y : $T) { y })(«w», «x»)
any ¦ { let y = () => «~2@x»; «1@()»; y() }
any ¦ { let y = () => «~1,2@x»; ignore(y()); y() }
any ¦ { let _ = () => «~!w»; «x» }
any ¦ { let y = «x»; [() => y][«0»]() }
any ¦ { let mut y = «w»; let z = () => y; y = «x»; z() }
any ¦ { fn y(z : $T, _ : Int) { z }; y(«x», «1») }
any ¦ { fn y(n : Int, z : $T) { if n == 0 { z } else { y(n - 1, «~3@x») } }; y(«1@1», «2@w») }
any ¦ { letrec y = (n : Int) => if n == 0 { «~2@x» } else { z(n) } and z = n => y(n - 1); z(«1@1») }
any ¦ { let z = []; for y in [«x», «w»] { z.push(() => y) }; z[0]() }
any ¦ { let z = []; for i = 0, y = «~x»; i < 2; i = i + 1, y = $w { z.push(() => y) }; z[0]() }
any ¦ { let z = []; while z.length() < 2 { let y = if z is [] { «1@x» } else { «2@w» }; z.push(() => y) }; z[0]() }
any ¦ { let z = []; for i in 0..<2 { let mut y = $w; z.push(() => y); if i == 0 { y = «x» } }; z[0]() }
any ¦ { fn y(n : Int, z : $T, f : () -> $T) { if n == 0 { f() } else { y(n - 1, $w, () => z) } }; y(«1», «x», () => $w) }
any ¦ { let z = []; while z.length() < 2 && [$v, $w][z.length():] is [y, ..] { z.push(() => y) }; z[«0»]() }
any ¦ { let z = []; for i in 0..<2 { let y = [$v, $w][i]; fn f(n : Int) { if n == 0 { y } else { f(n - 1) } }; z.push(f) }; z[«0»](«1») }
any ¦ { let z = []; for i in 0..<2 { let y = [$v, $w][i]; letrec f = (n : Int) => if n == 0 { y } else { g(n) } and g = n => f(n - 1); z.push(g) }; z[«0»](«1») }

//= loops
any ¦ for ;; { break «x» }
any ¦ while «false» { «!()» } nobreak { «x» }
any ¦ while «true» { break «x» } nobreak { «!w» }
any ¦ { let mut y = 0; while «1,3@true» && y < 1 { y += «2@1» } nobreak { «4@x» } }
any ¦ for i = «~1@0», y = «~2@w»; i < «~3,7@1»; i = «~5@1», y = «~6@x» { «4@()» } nobreak { y }
any ¦ for i = 0, y = «~w»; i < 1; { continue «1», «x» } nobreak { y }
any ¦ for i = 0, y = «~w», z = «~x»; i < 1; { continue i + 1, z, y } nobreak { y }
any ¦ for i = 0, y = «~w», z = «~x»; i < 1; i = i + 1, y = z, z = y { «()» } nobreak { y }
any ¦ for i = 0; i < 2; i = i + «~2,4@1» { if «1,3@true» { continue }; «!()» } nobreak { «5@x» }
any ¦ for i = 0, y = $v; i < 1; { continue «1», y } nobreak { y }
any ¦ for i = 0, _y = $v; i < 1; { continue 1, «w» } nobreak { «x» }
any ¦ loop («1», «w») { (0, y) => y; _ => continue («0», «x») }
any ¦ for y in [«x», «w»] { break y } nobreak { «!w» }
any ¦ for _, y in «[$v] : FixedArray[$T]» { if «true» { break y } } nobreak { «!w» }
any ¦ for y in «[$v] : Array[$T]».iter() { if «true» { break y } } nobreak { «!w» }
any ¦ for _ in «1@[1, 2] : Array[Int]».iter() { «2,3@()» } nobreak { «4@x» }
any ¦ for _, y in { 1: «x» } { if «true» { break y } } nobreak { «!w» }
any ¦ for y in «[$v] : Array[$T]»; z = $w { continue y } nobreak { z }
any ¦ for (y, _) in [(«x», «1»)] { break y } nobreak { «!w» }
any ¦ for _ in «1@0»..<«2@2» { «3,4@()» } nobreak { «5@x» }
any ¦ for _ in «1»..<=«1» { «()» } nobreak { «x» }
any ¦ for _ in «1L»>..«0L» { «()» } nobreak { «x» }
any ¦ for _ in «0»>=..«1» { «!()» } nobreak { «x» }
any ¦ $n~: for _ in 0..<2 { for _ in «"ab"» { if «true» { break $n~ «x» } } } nobreak { «!w» }
any ¦ $n~: for _ in 0..<1 { while «true» { match «1» { 0 => break; 1 => continue $n~; 2 => (); _ => () } }; «!()» } nobreak { «x» }
any ¦ { while true { match «1» { 0 => continue; 1 => break; 2 => «!()»; _ => () }; panic() }; «x» }
Unit ¦ for _ in «0»..<«1» { }
Unit ¦ for _ in «[1] : Array[Int]» { }
Unit ¦ while «false» { }

//= comprehensions
any ¦ [for y in «~[$v] : Array[$T]» => y][«0»]
any ¦ [for _ in «~1@0»..<«~2@2» => «~3,4@x»][1]
any ¦ [for i in 0..<2 if «~1,2@true» && i == 1 => «~3@x»][0]
any ¦ ([for _ in «~1@[1, 2] : Array[Int]» => «~2,3@x»] : FixedArray[$T])[1]
any ¦ [for y in [«~x», «~w»] => () => y][0]()
any ¦ [|«~x»|].next().unwrap()
any ¦ [|..«~[$w, $v] : Array[$T]»|].last().unwrap()
any ¦ [|for _ in 0..<3 => «~x»|].next().unwrap()
any ¦ [|for y in [$v, $w] if «~1,2@true» => () => y|].to_array()[0]()
1 ¦ [for _ in 0..<1 => «~2»].length()

//= errors
any ¦ try { raise $N(«~x») } catch { $N(y) => y } ¦ suberror $N { $N($T) }
any ¦ try { raise $N(«~()», «~x») } catch { $N(_, y) if «true» => y; _ => «!w» } ¦ suberror $N { $N(Unit, $T) }
any ¦ try { if «~true» { raise Failure("") }; «~!w» } catch { _ => «x» }
any ¦ try { if «~false» { raise Failure("") }; «~x» } catch { _ => «!w» }
any ¦ try $n(«~w») catch { _ => «!w» } noraise { _ => «x» } ¦ fn $n(y : $T) -> $T raise { y }
any ¦ try { ignore((«~w», $n(), «~!w»)); «~!w» } catch { _ => «x» } ¦ fn $n() -> Int raise { raise Failure("") }
any ¦ try { let y = $n(); «~!w» } catch { _ => «x» } ¦ fn $n() -> $T raise { raise Failure("") }
any ¦ try { try $n() catch { _ => { «~()»; $n() } } } catch { _ => «x» } ¦ fn $n() -> $T raise { raise Failure("") }
any ¦ try! $n(«~x») ¦ fn[X] $n(y : X) -> X raise { y }
any ¦ (try? $n(«~x»)).unwrap() ¦ fn $n(y : $T) -> $T raise { y }
any ¦ $n(«1», () => «~x») ¦ fn[X] $n(_ : Int, y : () -> X raise?) -> X raise? { y() }
any ¦ $n(() => { «~()»; raise Failure("") }) catch { _ => «x» } ¦ fn $n(y : () -> $T raise?) -> $T raise? { y() }
any ¦ if ($N : Error).to_string() == "1" { $v } else { $w } ¦ suberror $N¶impl Show for $N with output(_, y) { y.write_object(«^1») }
any ¦ { ignore(($N : Error).to_string()); «2@x» } ¦ suberror $N¶impl Show for $N with output(_, _) { «^1@()» }
any ¦ if ($N : Error).to_json() is 1 { $v } else { $w } ¦ suberror $N¶impl ToJson for $N with to_json(_) { «^1».to_json() }

//= defer
any ¦ { defer «~finally@()»; «x» }
any ¦ { let mut y = $v; defer { y = «~finally@w» }; «()»; y }
any ¦ { let mut y = $w; { defer { y = «~x» }; () }; y }
any ¦ { defer «~3@()»; defer «~2@()»; «~1@x» }
any ¦ for ;; { defer «~finally@()»; break «x» }
any ¦ for i = 0, y = $w; i < 1; { defer «~finally@()»; continue «1», «x» } nobreak { y }
any ¦ try { defer «~2@()»; «~1@()»; raise Failure("") } catch { _ => «3@x» }
any ¦ try { errdefer «~2@()»; if «~1@true» { raise Failure("") }; $w } catch { _ => «3@x» }
any ¦ try { errdefer «~!()»; if «~false» { raise Failure("") }; «~x» } catch { _ => «!w» }
any ¦ $n(«1@1») ¦ fn $n(n : Int) -> $T { defer «^3,4@()»; if n == 0 { return «^2@x» }; $n(n - 1) }
any ¦ try { errdefer «~3@()»; defer «~2@()»; «~1@()»; raise Failure("") } catch { _ => «4@x» }
any ¦ try { defer { «~2@()»; raise Failure("") }; «~1@w» } catch { _ => «3@x» }
any ¦ try { errdefer «~3@()»; defer { «~2@()»; raise Failure("") }; «~1@w» } catch { _ => «4@x» }
any ¦ $n(() => «~1@x») ¦ fn $n(y : () -> $T raise?) -> $T raise? { errdefer «^!()»; defer «^2@()»; y() }

//= traits
any ¦ $N::y(«1», «x») ¦ trait $N { y(Self, $T) -> $T }¶impl $N for Int with y(_, z) { z }
any ¦ «1 : &$N».y(«x») ¦ trait $N { y(Self, $T) -> $T }¶impl $N for Int with y(_, z) { z }
any ¦ («1» as &$N).y() ¦ trait $N { y(Self) -> $T }¶impl $N for Int with y(_) { «^x» }
any ¦ («()» as &$N).y(«w», «x») ¦ trait $N { y(Self, $T, $T) -> $T = _ }¶impl $N with y(_, _, z) { z }¶impl $N for Unit
any ¦ «$Ns($v) : &$N».y(«1») ¦ trait $N { y(Self, Int) -> $T }¶struct $Ns($T)¶impl $N for $Ns with y(z, _) { z.0 }
any ¦ ($Ns(«x») as &$N).y() ¦ trait $N { y(Self) -> $T }¶struct $Ns($T)¶impl $N for $Ns with y(z) { z.0 }
any ¦ $n(«1», «x») ¦ trait $N { y(Self, $T) -> $T }¶impl $N for Int with y(_, z) { z }¶fn[X : $N] $n(s : X, z : $T) -> $T { s.y(z) }
any ¦ $N::y(«1@1», z=«3@1», n=«2@x») ¦ trait $N { y(Self, n~ : $T, z~ : Int) -> $T }¶impl $N for Int with y(_, n~, z~) { n }
any ¦ { ignore($n(«1»)); $n(«1U») } ¦ trait $N { y(Self) -> $T }¶impl $N for Int with y(_) { $w }¶impl $N for UInt with y(_) { $v }¶fn[X : $N] $n(z : X) -> $T { (z as &$N).y() }
any ¦ { ignore($n(«$Na(1) : $Na»)); $n(«$Nb(1) : $Nb») } ¦ trait $N { y(Self) -> $T }¶struct $Na(Int)¶struct $Nb(Int)¶impl $N for $Na with y(_) { $w }¶impl $N for $Nb with y(_) { $v }¶fn[X : $N] $n(z : X) -> $T { [z].map(s => s.y())[0] }
1 ¦ "\{$N(«1»)}".length() ¦ struct $N(Int)¶impl Show for $N with output(_, y) { y.write_object(«^1») }
1 ¦ («1» as &Show).to_string().length()

//= derived traits
true ¦ $N::{ y: «1», z: «2» } < { y: «2», z: «1» } ¦ struct $N { y : Int; z : Int } derive(Eq, Compare)
false ¦ $Na(«1», y=«2») == $Na(«1», y=«1») ¦ enum $N { $Na(Int, y~ : Int); $Nb } derive(Eq)
true ¦ «$Na : $N» < «$Nb : $N» ¦ enum $N { $Na = 5; $Nb = 1 } derive(Eq, Compare)
number ¦ if $N(«x», «1») == $N(«x», «1») { «x» } else { «!w» } ¦ struct $N($T, Int) derive(Eq)
1 ¦ (try! @json.from_json($N::{ y: «~1», z: Some(None) }.to_json()) : $N).y ¦ struct $N { y : Int; z : Int?? } derive(ToJson, FromJson)

//= async calls
async ¦ $n(«w», «x») ¦ async fn $n(_ : $T, y : $T) -> $T noraise { y }
async ¦ («1» as &$N).y(«x») ¦ trait $N { async y(Self, $T) -> $T noraise }¶impl $N for Int with y(_, z) { z }
async ¦ { async fn y(z : $T) -> $T noraise { z }; y(«x») }
async ¦ $n(«~x») catch { _ => «!w» } ¦ async fn $n(y : $T) -> $T { y }
async ¦ $n(«~w») catch { _ => «x» } ¦ async fn $n(_ : $T) -> $T { raise Failure("") }
async ¦ $n(z=«2@1») ¦ async fn $n(z? : Int = 0, y? : $T = «^3@x») -> $T noraise { y }

// Where a statement `$S` may stand. One to a line: what it offers ¦ the jump that leaves it ¦ the code ¦ declarations.

//= functions
jump ¦ return ¦ $n() ¦ fn $n() -> Unit { $S }
jump ¦ return true ¦ ignore($n()) ¦ fn $n() -> Bool { $S; false }
jump ¦ return ¦ [fn() { $S }][0]()
jump ¦ return ¦ $n(1) ¦ #inline¶fn[X] $n(_ : X) -> Unit { $S }

//= loop bodies
jump ¦ break ¦ for _ in 0..<1 { $S }
jump ¦ continue ¦ for _ in [0].iter() { $S }
jump ¦ break out~ ¦ out~: while true { $S; break }
jump ¦ break out~ ¦ out~: { $S }

//= handlers
jump ¦ raise Failure("") ¦ try { $S; raise Failure("") } catch { _ => () }
jump ¦ raise Failure("") ¦ $n() catch { _ => () } ¦ fn $n() -> Unit raise { $S }

//= names in scope
any ¦ - ¦ let y = [7]; { $S }; if y[0] != 7 { println(y[0]) }

//= async code
async jump ¦ return ¦ run_async(async fn() noraise { $S }) ¦ fn run_async(f : async () -> Unit noraise) = "%async.run"
async jump ¦ break out~ ¦ run_async(async fn() noraise { out~: for _ in 0..<1 { $S } }) ¦ fn run_async(f : async () -> Unit noraise) = "%async.run"

//= suspending code
async suspending jump ¦ return ¦ run_async(async fn() noraise { $S }); while paused.pop() is Some(f) { f() } ¦ fn run_async(f : async () -> Unit noraise) = "%async.run"¶let paused : Array[() -> Unit] = []
async suspending jump ¦ continue ¦ run_async(async fn() noraise { for _ in 0..<1 { $S } }); while paused.pop() is Some(f) { f() } ¦ fn run_async(f : async () -> Unit noraise) = "%async.run"¶let paused : Array[() -> Unit] = []
async suspending jump ¦ raise Failure("") ¦ run_async(async fn() noraise { $n() catch { _ => () } }); while paused.pop() is Some(f) { f() } ¦ fn run_async(f : async () -> Unit noraise) = "%async.run"¶let paused : Array[() -> Unit] = []¶async fn $n() -> Unit { $S }

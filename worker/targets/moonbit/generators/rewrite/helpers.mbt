// What the rewrites call. A line that starts with `//=` names the next helper. Each gets a name that the program lacks.

//= flag
let $flag : Ref[Bool] = { val: true }
//= nothing
fn $nothing() -> Unit { () }
//= same
fn[T] $same(x : T) -> T { x }
//= opaque
#inline(never)
fn[T] $opaque(x : T) -> T { x }
//= inlined
#inline
fn[T] $inlined(x : T, early : Bool) -> T { if early { return x }; panic() }
//= first
fn[T] $first(x : T, _ : Unit) -> T { x }
//= given
fn[T] $given(x? : T) -> T { x.unwrap() }
//= defaulted
fn[T] $defaulted(x : T, y? : T = x) -> T { y }
//= call
fn[T] $call(f : () -> T raise?) -> T raise? { f() }
//= call_here
#locals(f)
fn[T] $call_here(f : () -> T raise?) -> T raise? { f() }
//= Stop
suberror $Stop
//= may_fail
fn[T] $may_fail(x : T, fails : Bool) -> T raise { if fails { raise $Stop }; x }
//= Box
struct $Box[T] { tag : Int; item : T }
//= Wrap
struct $Wrap[T](T)
//= Slot
enum $Slot[T] { Vacant; Full(Int, item~ : T) }
//= Pack
#valtype
struct $Pack[T] { items : Array[T]; size : Int64 }
//= Held
#valtype
enum $Held[T] { Neither; Several(Array[T], Double) }
//= through_object
trait $Mover { move_on(Self) -> Unit }
struct $Relay[T] { source : T; mut sink : T? }
impl[T] $Mover for $Relay[T] with move_on(self) { self.sink = Some(self.source) }
fn[T] $through_object(x : T) -> T { let relay = $Relay::{ source: x, sink: None }; (relay as &$Mover).move_on(); relay.sink.unwrap() }
//= run_async
fn $run_async(f : async () -> Unit noraise) = "%async.run"
//= suspend
async fn[T] $suspend(f : ((T) -> Unit, (Error) -> Unit) -> Unit) -> T = "%async.suspend"
//= wait
fn[T] $wait(f : async () -> T noraise) -> T { let mut result = None; $run_async(() => result = Some(f())); result.unwrap() }
//= wait_raising
fn[T, E : Error] $wait_raising(f : async () -> T raise E) -> T raise E { match $wait(() => try f() catch { e => Err(e) } noraise { x => Ok(x) }) { Ok(x) => x; Err(e) => raise e } }
//= async_same
async fn[T] $async_same(x : T) -> T noraise { x }
//= resumed
async fn[T] $resumed(x : T) -> T noraise { try! $suspend((resume, _) => resume(x)) }
//= async_call
async fn[T] $async_call(f : async () -> T noraise) -> T noraise { f() }
//= note
let $times : FixedArray[Int] = FixedArray::make(1000, 0)
fn $note(n : Int) -> Unit { if $times[n] < 3 { $times[n] += 1; println(n) } }
//= noted
fn[T] $noted(x : T, n : Int) -> T { $note(n); x }

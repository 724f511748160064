// Rewrites that fit round any expression. One to a line: name ¦ tags ¦ the new code.
// `$e` is the expression, and `$operand` the same in brackets. It must run exactly once, and give the whole its value.
// `$yes` and `$no` are conditions. Each row with one also has a twin, `NAME_folded`, in which they are constants.
// Any other hole is a helper of helpers.mbt, or a variable with a new name.
//
// These tags keep a rewrite safe:
//   closure   the expression moves into a function, so it may `return` only if it is its own function's result
//   no-return it may not `return` even then
//   loop      it moves into a loop, so it may not `break` or `continue`
//   result    it must be its function's result
// These only say where the compiler will accept it:
//   typed     the expression keeps its expected type, so it may be a literal
//   short     the expression is copied, so it must be short
//   async     the expression moves into `async` code
//   in-async, in-raise, in-noraise, in-loop, statement, condition: where the expression must stand

// Through a call.
generic ¦ typed ¦ $same($e)
not_inlined ¦ typed ¦ $opaque($e)
inlined ¦ typed ¦ $inlined($e, $yes)
optional_argument ¦ typed ¦ $given(x=$e)
default_argument ¦ typed ¦ $defaulted($e)
pipe ¦ ¦ $operand |> $same
lambda_argument ¦ ¦ ($a => $a)($e)
partial_application ¦ ¦ $first(_, ())($e)
trait_object ¦ typed ¦ $through_object($e)
raising_call ¦ ¦ { let $a = $e; $may_fail($a, $no) catch { _ => panic() } }

// Through data.
let ¦ ¦ { let $a = $e; $a }
mutable ¦ ¦ { let mut $a = $e; $a = $a; $a }
captured ¦ ¦ { let mut $a = $e; $call(() => $a = $a); $a }
option ¦ ¦ Some($e).unwrap()
matched_option ¦ ¦ match Some($e) { Some($a) => $a; None => panic() }
nested_option ¦ ¦ match $opaque(Some(Some($e))) { Some(Some($a)) => $a; _ => panic() }
result ¦ ¦ match (if $yes { Ok($e) } else { Err(0) }) { Ok($a) => $a; Err(_) => panic() }
tuple ¦ ¦ (0, $e).1
tuple_pattern ¦ ¦ { let ($a, _) = ($e, 0); $a }
tuple_from_branch ¦ ¦ { let (_, $a) = if $yes { ((), $e) } else { panic() }; $a }
struct ¦ ¦ $Box::{ tag: 0, item: $e }.item
tuple_struct ¦ ¦ $Wrap($e).0
enum ¦ ¦ match $Slot::Full(0, item=$e) { Full(_, item=$a) => $a; Vacant => panic() }
array ¦ ¦ [$operand][0]
array_pattern ¦ ¦ match [$operand] { [.., $a] => $a; [] => panic() }
or_pattern ¦ ¦ match (Some($e), None) { (None, Some($a)) | (Some($a), _) => $a; _ => panic() }
alias ¦ ¦ match Some($e) { Some(_) as $a => $a.unwrap(); None as $a => $a.unwrap() }
valtype_struct ¦ ¦ $Pack::{ items: [$operand], size: 1 }.items[0]
valtype_enum ¦ ¦ match (if $yes { $Held::Several([$operand], 1) } else { Neither }) { Several($a, _) => $a[0]; Neither => panic() }
record_update ¦ ¦ $Box::{ ..$Box::{ tag: 0, item: $e }, tag: 1 }.item
spread ¦ ¦ [..[$operand]][0]
map_pattern ¦ ¦ match ({ 1: $operand }) { { 1: $a, .. } => $a; _ => panic() }

// Read before a later write.
copy_then_clear ¦ ¦ { let mut $a = Some($e); let $b = $a; $a = None; $b.unwrap() }
argument_then_clear ¦ ¦ { let mut $a = Some($e); $first($a, { $a = None }).unwrap() }
field_then_clear ¦ ¦ { let $a = Ref::{ val: Some($e) }; $first($a.val, { $a.val = None }).unwrap() }
match_then_clear ¦ ¦ { let $a = Ref::{ val: Some($e) }; match $a { { val: Some($b) } => { $a.val = None; $b }; _ => panic() } }
result_then_clear ¦ ¦ { let mut $a = Some($e); defer { $a = None }; $a.unwrap() }

// Into a branch, a condition or a pattern.
then ¦ typed ¦ if $yes { $e } else { panic() }
else ¦ typed ¦ if $no { panic() } else { $e }
arm ¦ typed ¦ match $yes { false => panic(); true => $e }
guarded_arm ¦ typed ¦ match 1 { 0 => panic(); _ if $yes => $e; _ => panic() }
after_guard ¦ typed ¦ { guard $yes else { panic() }; $e }
guard_else ¦ typed ¦ { guard $no else { $e }; panic() }
in_condition ¦ ¦ if $yes && Some($e) is Some($a) { $a } else { panic() }
in_guard ¦ closure no-return loop ¦ match 0 { _ if Some($e) is Some($a) => $a; _ => panic() }
pattern_default ¦ loop ¦ match None { Some($a) | (None with $a = ($e)) => $a }
shared_arm ¦ typed ¦ match ($yes, 0) { (true, 0) | (false, 1) => $e; _ => panic() }
switch_arm ¦ typed ¦ match (if $yes { 2 } else { 0 }) { 0 | 1 => panic(); 2 => $e; 3 => panic(); 4..<9 => panic(); _ => panic() }
string_arm ¦ typed ¦ match $opaque("ab") { "" => panic(); ['a', .., 'b'] => $e; _ => panic() }
bits_arm ¦ typed ¦ match $opaque(b"a") { [u4be(6), u4be(_)] => $e; _ => panic() }
lexmatch_arm ¦ typed ¦ lexmatch $opaque("aa") with longest { re"^a+$" => $e; _ => panic() }
regex_condition ¦ typed ¦ if $opaque("ab") =~ re"a*b" { $e } else { panic() }

// Into a function.
closure ¦ closure ¦ (() => $e)()
callback ¦ closure typed ¦ $call(() => $e)
local_callback ¦ closure typed ¦ $call_here(() => $e)
local_function ¦ closure in-noraise ¦ { fn $a() { $e }; $a() }
recursive_function ¦ closure in-noraise ¦ { letrec $a = $n => if $n > 0 { $b($n) } else { $e } and $b = $n => $a($n - 1); $a(1) }
iterator_literal ¦ closure no-return in-noraise ¦ [|$operand|].next().unwrap()

// Into a loop or a labelled block.
break ¦ loop typed ¦ for ;; { break $operand }
while_break ¦ loop typed ¦ while $yes { break $operand } nobreak { panic() }
nobreak ¦ loop typed ¦ while $no { () } nobreak { $e }
while_condition ¦ loop ¦ while Some($e) is Some($a) { break $a } nobreak { panic() }
second_round ¦ loop typed ¦ for $a in 0..<2 { if $a == 1 { break $operand } } nobreak { panic() }
loop_variable ¦ loop ¦ for $a = $operand, $n = 0; $n < 2; { continue $a, $n + 1 } nobreak { $a }
loop_update ¦ loop ¦ for $a = None; true; $a = Some($e) { if $a is Some($b) { break $b } } nobreak { panic() }
loop_arm ¦ loop typed ¦ loop 0 { 0 => continue 1; _ => $e }
for_in ¦ loop ¦ for $a in [$operand] { break $a } nobreak { panic() }
for_in_iterator ¦ loop typed ¦ for _ in [0].iter() { break $operand } nobreak { panic() }
for_in_text ¦ loop typed ¦ for $a, _ in "ab" { if $a == 1 { break $operand } } nobreak { panic() }
for_in_state ¦ loop ¦ for _ in 1>..0; $a = None { continue Some($e) } nobreak { $a.unwrap() }
deferred_round ¦ loop typed ¦ for $a in 0..<2 { defer $nothing(); if $a == 0 { continue }; break $operand } nobreak { panic() }
comprehension ¦ closure no-return loop ¦ [for _ in 0..<1 => $e][0]
labelled_break ¦ loop typed ¦ $l~: { if $yes { break $l~ $operand }; panic() }
outer_break ¦ loop typed ¦ $l~: for ;; { while $yes { defer $nothing(); break $l~ $operand } }

// Beside `defer`, and errors.
after_defer ¦ typed ¦ { defer $nothing(); $e }
after_errdefer ¦ typed in-raise ¦ { errdefer $nothing(); $e }
in_defer ¦ closure no-return loop in-noraise ¦ { let mut $a = None; { defer { $a = Some($e) }; () }; $a.unwrap() }
in_catch ¦ typed ¦ try $may_fail((), $yes) catch { _ => $e } noraise { _ => panic() }
in_noraise ¦ typed ¦ try $may_fail((), $no) catch { _ => panic() } noraise { _ => $e }
after_raise ¦ typed ¦ try { if $yes { raise $Stop }; panic() } catch { _ => $e }
raised_again ¦ typed in-raise ¦ try { $same($e) } catch { $a => raise $a }
through_result ¦ in-raise ¦ match (try? $operand) { Ok($a) => $a; Err($a) => raise $a }
return ¦ typed result ¦ { if $yes { return $operand }; panic() }

// Into `async` code, and through its calls.
wait ¦ closure async typed in-noraise ¦ $wait(() => $e)
wait_raising ¦ closure async typed in-raise ¦ $wait_raising(() => $e)
async_call ¦ typed in-async ¦ $async_same($e)
resumed ¦ typed in-async ¦ $resumed($e)
after_async_call ¦ typed in-async ¦ { $async_same(()); $e }
async_condition ¦ typed in-async ¦ if $resumed($yes) { $e } else { panic() }
async_closure ¦ closure async typed in-async in-noraise ¦ $async_call(() => $e)

// Beside code that never runs, and values that are never used.
dead_copy ¦ typed short ¦ if $no { $e } else { $e }
dead_return ¦ typed ¦ if $no { return panic() } else { $e }
dead_break ¦ typed in-loop ¦ if $no { break } else { $e }
dead_continue ¦ typed in-loop ¦ { if $no { continue }; $e }
dead_raise ¦ typed in-raise ¦ if $no { fail("") } else { $e }
dead_loop ¦ typed ¦ { while $no { () }; $e }
unused_tuple ¦ ¦ { let $a = $e; let _ = ($a, $a); $a }
unused_branch ¦ ¦ { let $a = $e; ignore(if $yes { $a } else { $a }); $a }
unused_closure ¦ ¦ { let $a = $e; let _ = () => $a; $a }
unused_array ¦ ¦ { let $a = $e; let _ = [$a]; $a }

// A statement, run for a value that nothing needs.
in_unused_option ¦ typed statement ¦ ignore(Some({ $e; 1 }))
in_unused_array ¦ typed statement ¦ ignore([{ $e; 1 }].length())
in_unused_field ¦ typed statement ¦ ignore($Box::{ tag: { $e; 1 }, item: 2 }.item)
in_unused_product ¦ typed statement ¦ ignore(({ $e; 1 }) * 0)
in_unused_text ¦ typed statement ¦ ignore(({ $e; "a" }) + "")
in_unused_condition ¦ typed statement ¦ if ({ $e; $yes }) { () }
in_unused_subject ¦ typed statement ¦ match ({ $e; 1 }, 2) { (_, _) => () }
in_unit_comparison ¦ typed statement ¦ ignore($operand == ())
in_empty_range ¦ typed statement loop ¦ for _ in 0..<({ $e; 0 }) { () }
in_or ¦ typed statement ¦ ignore($no || ({ $e; true }))
in_range_end ¦ typed statement loop ¦ for _ in 0..<=({ $e; 1 }) { $nothing() }
in_range_start ¦ typed statement loop ¦ for _ in ({ $e; 2 })>..0 { $nothing() }
in_updated_index ¦ typed statement ¦ { let $a = [0]; $a[{ $e; 0 }] += 1 }
in_updated_record ¦ typed statement ¦ { let $a = Ref::{ val: 0 }; ({ $e; $a }).val += 1 }
in_slice ¦ typed statement ¦ ignore(({ $e; [1, 2] })[1:])
in_replaced_record ¦ typed statement ¦ ignore($Box::{ ..({ $e; $Box::{ tag: 0, item: 0 } }), tag: 1, item: 1 })
in_sure_test ¦ typed statement ¦ ignore(({ $e; [1] }) is [..])
in_empty_array ¦ typed statement ¦ ignore(FixedArray::make(0, { $e; 1 }))
in_unused_valtype ¦ typed statement ¦ ignore($Pack::{ items: [0], size: { $e; 1 } })
in_unused_conversion ¦ typed statement ¦ ignore(({ $e; 1 }).to_byte().to_int() >> 8)
in_unused_object ¦ typed statement ¦ ignore((({ $e; 1 }) as &Show).to_string())

// A condition, spelt otherwise.
not_not ¦ typed condition ¦ !(!$operand)
and_true ¦ typed condition ¦ $operand && $yes
false_or ¦ typed condition ¦ $no || $operand
condition_as_if ¦ typed condition ¦ if $operand { true } else { false }
condition_as_pattern ¦ typed condition ¦ $operand is true

// Values on the heap that hold the number `$e`. One to a line: name ¦ type ¦ value ¦ the number in `$e` ¦ declarations.
// `‖` parts spellings to choose from. `$N` and `$n` are new names, and `¶` ends a line.

ref ¦ Ref[Int] ¦ { val: $e } ¦ $e.val
array ¦ Array[Int] ¦ [$e] ‖ Array::make(2, $e) ¦ $e[0]
fixed-array ¦ FixedArray[Int] ¦ [$e] ‖ FixedArray::make(2, $e) ¦ $e[0]
string ¦ String ¦ $e.to_string() ‖ "\{$e}\{0}" ‖ $e.to_string() + "a" ¦ $e[0].to_int() - 48 ‖ match $e { ['1', ..] => 1; _ => 2 }
string-view ¦ StringView ¦ "a\{$e}".view(start_offset=1) ¦ $e[0].to_int() - 48 ‖ match $e { ['1', .. rest] => 1 + rest.length(); _ => 2 } ‖ match $e { "1" => 1; _ => 2 }
bytes ¦ Bytes ¦ Bytes::make(2, $e.to_byte()) ‖ [$e.to_byte(), 0] ¦ $e[0].to_int() ‖ match $e { [u8be(n), ..] => n.reinterpret_as_int(); _ => 0 }
bytes-view ¦ BytesView ¦ Bytes::make(3, $e.to_byte())[1:] ¦ $e[0].to_int() ‖ match $e { [n, .. _rest] => n.to_int(); _ => 0 }
bigint ¦ BigInt ¦ BigInt::from_int($e) ¦ $e.to_int() ‖ match $e { 1 => 1; _ => 2 }
boxed-number ¦ Double? ¦ Some($e.to_double()) ¦ $e.unwrap().to_int()
boxed-number ¦ Int64? ¦ Some($e.to_int64()) ¦ match $e { Some(n) => n.to_int(); None => 0 }
boxed-number ¦ &$N ¦ $e as &$N ¦ $e.$n() ¦ trait $N { $n(Self) -> Int }¶impl $N for Int with $n(n) { n }
json ¦ Json ¦ Json::number($e.to_double()) ¦ match $e { Number(n, ..) => n.to_int(); _ => 0 }
json ¦ Json ¦ { "a": [$e.to_json()] } ¦ match $e { { "a": [Number(n, ..)], .. } => n.to_int(); _ => 0 }
tuple ¦ (Int, Int) ¦ ($e, 0) ¦ $e.0
closure ¦ (() -> Int) ¦ { let n = $e; () => n } ¦ $e()

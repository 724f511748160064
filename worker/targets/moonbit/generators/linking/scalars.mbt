// Values of the types whose foreign form is documented. One to a line: type ¦ the type in wasm ¦ the value ¦ in wasm ¦ in JavaScript.
// `‖` parts spellings to choose from. JavaScript's are as they stand inside a MoonBit string, and `-` means that it has none.

Bool ¦ i32 ¦ true ¦ 1 ¦ true
Int ¦ i32 ¦ -1 ¦ -1 ‖ 0xffffffff ‖ 4_294_967_295 ¦ -1
Int ¦ i32 ¦ -2147483648 ¦ -0x80000000 ‖ 2147483648 ¦ 1 << 31
Int ¦ i32 ¦ 64 ¦ +64 ‖ 064 ‖ 0x4_0 ¦ 0x40
UInt ¦ i32 ¦ 4294967295U ¦ -1 ‖ 4294967295 ¦ -
Int64 ¦ i64 ¦ -9223372036854775808L ¦ -9223372036854775808 ‖ 0x8000000000000000 ¦ -
Int64 ¦ i64 ¦ 9007199254740993L ¦ 9007199254740993 ¦ -
UInt64 ¦ i64 ¦ 18446744073709551615UL ¦ -1 ‖ 18446744073709551615 ¦ -
Float ¦ f32 ¦ 1.5 ¦ 1.5 ‖ 0x1.8p0 ‖ 15e-1 ¦ 1.5
Float ¦ f32 ¦ 1.00000011920928955078125 ¦ 1.0000001 ‖ 1.00000005960464478 ‖ 0x1.000001000000001p0 ¦ 1 + 2 ** -23
Float ¦ f32 ¦ 16777216.0 ¦ 16777217 ‖ 16777215.5 ¦ 16777216
Float ¦ f32 ¦ 9007200328482816.0 ¦ 9007199791611905 ¦ 9007200328482816
Double ¦ f64 ¦ 0.1 ¦ 0.1 ‖ 0x1.999999999999ap-4 ¦ 0.1
Double ¦ f64 ¦ 5.0e-324 ¦ 0x1p-1074 ‖ 4.9e-324 ¦ 5e-324
Double ¦ f64 ¦ 9007199254740994.0 ¦ 9007199254740993.0000001 ‖ 9_007_199_254_740_994 ¦ 2 ** 53 + 2
String ¦ - ¦ "é😀" ¦ - ¦ 'é😀' ‖ `é😀` ‖ \"é😀\"
String ¦ - ¦ "a\n" ¦ - ¦ 'a\\n' ‖ `a\n`
String ¦ - ¦ "\"" ¦ - ¦ '\"'
Bytes ¦ - ¦ b"\xff" ¦ - ¦ Uint8Array.of(255)

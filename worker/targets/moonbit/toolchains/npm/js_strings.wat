;; The JS String Builtins that the compiler imports, and `console.log`, for wasmtime, which has neither.
;; A string is an array of UTF-16 units. Each function traps where the proposal says that it must.
(module
  (type $string (array (mut i16)))
  (import "spectest" "print_char" (func $print_char (param i32)))

  (func $units (param $text externref) (result (ref $string))
    (ref.cast (ref $string) (any.convert_extern (local.get $text))))

  (func $length (export "wasm:js-string.length") (param $text externref) (result i32)
    (array.len (call $units (local.get $text))))

  (func $at (export "wasm:js-string.charCodeAt") (param $text externref) (param $index i32) (result i32)
    (array.get_u $string (call $units (local.get $text)) (local.get $index)))

  (func (export "wasm:js-string.fromCharCodeArray")
    (param $units (ref null $string)) (param $start i32) (param $end i32) (result (ref extern))
    (local $copy (ref $string))
    (if (i32.gt_u (local.get $start) (local.get $end)) (then unreachable))
    (local.set $copy (array.new_default $string (i32.sub (local.get $end) (local.get $start))))
    (array.copy $string $string
      (local.get $copy) (i32.const 0) (local.get $units) (local.get $start) (array.len (local.get $copy)))
    (extern.convert_any (local.get $copy)))

  (func (export "wasm:js-string.intoCharCodeArray")
    (param $text externref) (param $units (ref null $string)) (param $start i32) (result i32)
    (array.copy $string $string
      (local.get $units) (local.get $start) (call $units (local.get $text)) (i32.const 0) (call $length (local.get $text)))
    (call $length (local.get $text)))

  (func (export "wasm:js-string.fromCodePoint") (param $point i32) (result (ref extern))
    (if (i32.gt_u (local.get $point) (i32.const 0x10FFFF)) (then unreachable))
    (if (i32.le_u (local.get $point) (i32.const 0xFFFF))
      (then (return (extern.convert_any (array.new_fixed $string 1 (local.get $point))))))
    (extern.convert_any (array.new_fixed $string 2
      (i32.add (i32.shr_u (local.get $point) (i32.const 10)) (i32.const 0xD7C0))
      (i32.or (i32.and (local.get $point) (i32.const 0x3FF)) (i32.const 0xDC00)))))

  (func (export "wasm:js-string.concat") (param $left externref) (param $right externref) (result (ref extern))
    (local $both (ref $string))
    (local.set $both
      (array.new_default $string (i32.add (call $length (local.get $left)) (call $length (local.get $right)))))
    (array.copy $string $string
      (local.get $both) (i32.const 0) (call $units (local.get $left)) (i32.const 0) (call $length (local.get $left)))
    (array.copy $string $string
      (local.get $both) (call $length (local.get $left))
      (call $units (local.get $right)) (i32.const 0) (call $length (local.get $right)))
    (extern.convert_any (local.get $both)))

  (func (export "wasm:js-string.equals") (param $left externref) (param $right externref) (result i32)
    (local $index i32)
    (if (i32.or (ref.is_null (local.get $left)) (ref.is_null (local.get $right)))
      (then (return (i32.and (ref.is_null (local.get $left)) (ref.is_null (local.get $right))))))
    (if (i32.ne (call $length (local.get $left)) (call $length (local.get $right))) (then (return (i32.const 0))))
    (loop $next
      (if (i32.lt_u (local.get $index) (call $length (local.get $left)))
        (then
          (if (i32.ne (call $at (local.get $left) (local.get $index)) (call $at (local.get $right) (local.get $index)))
            (then (return (i32.const 0))))
          (local.set $index (i32.add (local.get $index) (i32.const 1)))
          (br $next))))
    (i32.const 1))

  (func (export "console.log") (param $text (ref extern))
    (local $index i32)
    (loop $next
      (if (i32.lt_u (local.get $index) (call $length (local.get $text)))
        (then
          (call $print_char (call $at (local.get $text) (local.get $index)))
          (local.set $index (i32.add (local.get $index) (i32.const 1)))
          (br $next))))
    (call $print_char (i32.const 10))))

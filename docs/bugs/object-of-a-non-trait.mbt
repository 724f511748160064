extern "wasm" fn f(x : &Int) -> Int64 = abort

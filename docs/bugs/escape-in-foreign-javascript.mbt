extern "js" fn f() -> Int = "() => '\\n'.length"

fn main {
  println(f())
}

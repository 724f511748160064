fn run_async(f : async () -> Unit noraise) = "%async.run"
struct S { mut a : Int }
fn main {
  run_async(async fn() -> Unit noraise {
    S::{ a: { println(1); 0 } }.a = { println(2); 0 }
  })
}

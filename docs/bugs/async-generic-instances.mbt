fn run_async(f : async () -> Unit noraise) = "%async.run"

async fn[T] f(a : T, b : Int) -> T noraise {
  a
}

fn main {
  run_async(async fn() -> Unit noraise {
    let c = 0.0
    println(f(c, f(0, 0)))
  })
}

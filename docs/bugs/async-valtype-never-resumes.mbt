fn run_async(f : async () -> Unit noraise) = "%async.run"

#valtype
enum S {
  A(Int)
}

async fn[T] f(a : T) -> S noraise {
  A(0)
}

async fn g(b : S) -> S noraise {
  f(0)
}

fn main {
  run_async(async fn() -> Unit noraise {
    match g(g(A(0))) {
      _ => println(0)
    }
  })
}

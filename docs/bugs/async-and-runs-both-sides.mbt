fn run_async(f : async () -> Unit noraise) = "%async.run"

async fn f() -> Unit noraise {
  ()
}

fn main {
  run_async(async fn() -> Unit noraise {
    println(({
      f()
      false
    }) && ({
      println(0)
      true
    }))
  })
}

enum E368_real {
  A
}

type E368 = E368_real

fn main {
  let _ = fn(a : E368) -> E368 raise {
    try {
      a
    } catch {
      error => {
        ()
        raise (error : Error)
      }
    }
  }
}

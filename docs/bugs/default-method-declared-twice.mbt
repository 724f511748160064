trait S {
  f(Self) -> Bool = _
}

impl S with f(a) {
  true
}

impl S for Bytes

fn main {
  let _ = if (if b"".has_prefix(b"") {
    let _ = b""
    true
  } else { true }) {
    let b = b""
    b as &S
  } else { b"" as &S }
}

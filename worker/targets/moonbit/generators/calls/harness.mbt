// The part of every harness that reads the table. harness.py adds `table` and `run`, and says how the table is written.
let at : Ref[Int] = { val: 0 }

fn digit() -> Int {
  at.val += 1
  table[at.val - 1].to_int()
}

fn next() -> Int {
  let mut number = 0
  let mut code = digit()
  while code >= $MORE {
    number = number * 32 + code - $MORE
    code = digit()
  }
  number * 32 + code - $LAST
}

// A signed number of 64 bits, whose sign is in its lowest bit.
fn wide() -> Int64 {
  let mut bits = 0UL
  let mut code = digit()
  while code >= $MORE {
    bits = (bits << 5) | (code - $MORE).to_uint64()
    code = digit()
  }
  bits = (bits << 5) | (code - $LAST).to_uint64()
  (bits >> 1).reinterpret_as_int64() ^ -(bits & 1UL).reinterpret_as_int64()
}

fn text() -> String {
  let built = StringBuilder::new()
  let length = next()
  for _ in 0..<length {
    built.write_char(next().unsafe_to_char())
  }
  built.to_string()
}

fn say(line : String) -> Unit {
  println("\u{2}" + line)
}

// A digest stands for the text, so that thousands of results fit in one run's output.
fn note(shown : String) -> Unit {
  let mut digest = shown.length()
  for i in 0..<shown.length() {
    digest = (digest * 251 + shown[i].to_int()) % 99991
  }
  say(digest.to_string())
}

fn main {
  at.val = moonfarm_start()
  while at.val < table.length() {
    say("$BEGUN")
    let size = next()
    let end = at.val + size
    while at.val < end {
      let chosen = next()
      let goes_on = run(chosen, next()) catch {
        _ => {
          say("$RAISED")
          false
        }
      }
      if !goes_on {
        at.val = end
      }
    }
  }
}

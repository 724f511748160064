///|
/// Counts the runs of characters between white space.
pub fn word_count(text : StringView) -> Int {
  let mut count = 0
  let mut is_in_word = false
  for c in text {
    if !is_space(c) && !is_in_word {
      count += 1
    }
    is_in_word = !is_space(c)
  }
  count
}

///|
/// Turns ASCII letters into capitals.
pub fn shout(text : String) -> String {
  let out = StringBuilder::new()
  for c in text {
    out.write_char(capital(c))
  }
  out.to_string()
}

///|
#cfg(target="wasm")
fn capital(c : Char) -> Char {
  // One unsigned comparison in place of two.
  if (c.to_int() - 97).reinterpret_as_uint() < 25 {
    (c.to_int() - 32).to_char().unwrap()
  } else {
    c
  }
}

///|
#cfg(not(target="wasm"))
fn capital(c : Char) -> Char {
  c.to_ascii_uppercase()
}

///|
/// Writes two hexadecimal digits for each byte.
pub fn hex(data : BytesView) -> String {
  let out = StringBuilder::new()
  write_hex(data, out)
  out.to_string()
}

///|
fn write_byte(byte : Byte, out : StringBuilder) -> Unit {
  out.write_string(byte.to_hex())
}

///|
#cfg(target="js")
fn write_hex(data : BytesView, out : StringBuilder) -> Unit {
  for byte in data {
    write_byte(byte, out)
  }
}

///|
#cfg(not(target="js"))
fn write_hex(data : BytesView, out : StringBuilder) -> Unit {
  // Indexing the underlying bytes saves an addition for each.
  let all = data.data()
  for i in 0..<data.length() {
    write_byte(all[i], out)
  }
}

///|
/// The name of an HTTP header. Case does not matter in it.
struct Header {
  name : String
}

///|
pub fn Header::new(name : String) -> Header {
  { name, }
}

///|
pub impl Eq for Header with fn equal(self, other) {
  self.name.to_lower() == other.name.to_lower()
}

///|
#cfg(target="js")
pub impl Hash for Header with fn hash_combine(self, hasher) {
  hasher.combine_string(self.name.to_lower())
}

///|
#cfg(not(target="js"))
pub impl Hash for Header with fn hash_combine(self, hasher) {
  // This makes no lower-case copy.
  for c in self.name {
    hasher.combine_char(c)
  }
}

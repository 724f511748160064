///|
/// Pads a product's name with dots, to fill 20 columns of the receipt.
pub fn label(name : String) -> String {
  name + ".".repeat((20 - width(name)).max(0))
}

///|
#cfg(target="js")
fn width(text : String) -> Int {
  text.length()
}

///|
#cfg(not(target="js"))
fn width(text : String) -> Int {
  text.char_length()
}

///|
/// Returns the digit of a bar code that says which country it is from.
pub fn country_digit(code : Bytes) -> Int {
  code.unsafe_get(0).to_int() - '0'.to_int()
}

type O = Int?
struct S { a : O } derive(ToJson)
fn main { println(ToJson::to_json(S::{ a: Some(1) }).stringify()) }

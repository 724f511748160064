trait A { f(Self) -> Unit raise Self }
suberror E
impl A for E with f(s) { raise s }
fn main {
}

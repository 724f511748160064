fn main {
  lexmatch "" with longest {}
}

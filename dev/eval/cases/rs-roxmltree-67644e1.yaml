repo: https://github.com/RazrFalcon/roxmltree
commit: 67644e16f43c34cadc9e163163dd1aaf7ebe205e
from: a1bd711620ed76dc525410c6eb8dfc5f0f95c974
task: |
  Support external entities. Add to ParsingOptions a field `entity_resolver`, None by default, that can be set to
  Some(&closure). The closure is a Fn(Option<&str>, &str) -> Result<Option<&str>, String>: it takes the public id
  and the URI, and returns the entity's text, which it may borrow from a local variable that outlives the document.

  That text may begin with an XML declaration, and may hold elements. None leaves the entity undefined, and an Err
  becomes a parse error.

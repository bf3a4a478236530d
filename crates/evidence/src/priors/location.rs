//! Where in the source a component's name says it is.

use std::borrow::Cow;

/// A place in the source.
///
/// ```
/// use etiology_evidence::priors::Location;
///
/// let java = Location::parse("org.demo$Parser$Token#next(int):42").unwrap();
/// assert_eq!((&*java.file, java.line, java.function), ("org/demo/Parser.java", Some(42), Some("next")));
/// assert_eq!(Location::parse("src/lib.rs:7").unwrap().line, Some(7));
/// assert_eq!(Location::parse("cache"), None);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location<'a> {
    /// With forward slashes. For a Java class, it is relative to the root of the packages.
    pub file: Cow<'a, str>,
    /// Counted from 1.
    pub line: Option<u32>,
    /// The bare name of the function or method.
    pub function: Option<&'a str>,
}

impl<'a> Location<'a> {
    /// Reads `file:line`, or a name as GZoltar writes it: `package$Class#method(types):line` with or
    /// without the line, or the older `package.Class#line`.
    pub fn parse(name: &'a str) -> Option<Self> {
        let numbered =
            name.rsplit_once([':', '#']).and_then(|(rest, line)| Some((rest, line.parse().ok()?)));
        let (rest, line) = numbered.map_or((name, None), |(rest, line)| (rest, Some(line)));
        let is_java = name.contains('#') && !rest.contains(['/', '\\']);
        if !is_java {
            return line.filter(|_| !rest.is_empty()).map(|_| Self {
                file: slashed(rest),
                line,
                function: None,
            });
        }
        let (class, method) =
            rest.split_once('#').map_or((rest, None), |(class, method)| (class, Some(method)));
        // Only the newer form, which always has a method, ends the package with a dollar.
        let class = if method.is_some() { class.replacen('$', ".", 1) } else { class.to_owned() };
        let function = method.and_then(|method| method.split('(').next());
        Some(Self { file: file_of_class(class.trim_start_matches('.')).into(), line, function })
    }
}

/// The usual file of `package.Outer$Inner`.
pub(super) fn file_of_class(class: &str) -> String {
    class.split('$').next().unwrap_or(class).replace('.', "/") + ".java"
}

pub(super) fn slashed(path: &str) -> Cow<'_, str> {
    let path = path.trim_start_matches("./").trim_start_matches(".\\");
    if path.contains('\\') { path.replace('\\', "/").into() } else { path.into() }
}

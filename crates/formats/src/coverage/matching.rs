//! Pairs the names in coverage with the names in JUnit XML, which spell one test differently.
//!
//! pytest's `tests/test_a.py::TestA::test_b[1]` is `tests.test_a.TestA.test_b[1]` in its own report,
//! `test_a.TestA.test_b` to coverage.py's `test_function` contexts, and perhaps `TestA_test_b_1_` to
//! lcov. Rules are tried from strict to loose, and a name that fits several is left unmatched.

use foldhash::HashMap;

/// The most leading parts (folders, packages, classes) that one side may have beyond the other.
const MAX_EXTRA_PARTS: usize = 32;

/// What to compare two names by.
#[derive(Clone, Copy)]
struct Rule {
    /// Whether punctuation counts. lcov turns it all into underscores.
    punctuation: bool,
    /// Whether all the cases of a parametrised test share one name in the coverage.
    cases_merged: bool,
    extra_parts: Extra,
}

/// Which side may have leading parts that the other lacks.
#[derive(Clone, Copy, PartialEq)]
enum Extra {
    Neither,
    Report,
    Coverage,
}

/// For each name in `contexts`, the indices of its `tests`: one, the cases of one, or none.
pub(super) fn tests_of(contexts: &[&str], tests: &[&str]) -> Vec<Vec<usize>> {
    let mut matches = vec![Vec::new(); contexts.len()];
    let (mut contexts, mut tests) = (Name::all(contexts), Name::all(tests));
    for extra_parts in [Extra::Neither, Extra::Report, Extra::Coverage] {
        for (cases_merged, punctuation) in
            [(false, true), (false, false), (true, true), (true, false)]
        {
            if contexts.is_empty() {
                return matches;
            }
            let rule = Rule { punctuation, cases_merged, extra_parts };
            let mut claimed = foldhash::HashSet::default();
            for (context, cases) in rule.pairs(&contexts, &tests) {
                claimed.extend(cases.iter().copied());
                matches[context] = cases;
            }
            contexts.retain(|context| matches[context.index].is_empty());
            tests.retain(|test| !claimed.contains(&test.index));
        }
    }
    matches
}

impl Rule {
    /// The contexts and tests that fit each other and nothing else.
    fn pairs(self, contexts: &[Name], tests: &[Name]) -> Vec<(usize, Vec<usize>)> {
        let mut units = HashMap::<(&str, &str), Vec<usize>>::default();
        for test in tests {
            let case = if self.cases_merged { "" } else { test.case };
            units.entry((&test.path, case)).or_default().push(test.index);
        }
        let units: Vec<_> = units.into_iter().collect();

        // `None` marks a key, or below a unit, that more than one lays claim to.
        let mut by_key = HashMap::<String, Option<usize>>::default();
        for (unit, ((path, case), _)) in units.iter().enumerate() {
            for key in self.keys(path, case, Extra::Report) {
                by_key.entry(key).and_modify(|one| *one = None).or_insert(Some(unit));
            }
        }
        let mut claims = HashMap::<usize, Option<usize>>::default();
        for context in contexts {
            let mut keys = self.keys(&context.path, context.case, Extra::Coverage);
            if let Some(&Some(unit)) = keys.find_map(|key| by_key.get(&key)) {
                claims.entry(unit).and_modify(|one| *one = None).or_insert(Some(context.index));
            }
        }
        claims.into_iter().filter_map(|(unit, one)| Some((one?, units[unit].1.clone()))).collect()
    }

    /// The spellings of a name from `side`, longest first.
    fn keys(self, path: &str, case: &str, side: Extra) -> impl Iterator<Item = String> {
        let extra = if self.extra_parts == side { MAX_EXTRA_PARTS } else { 0 };
        let tails = path.match_indices('.').take(extra).map(|(dot, _)| &path[dot + 1..]);
        std::iter::once(path).chain(tails).map(move |tail| {
            let key = [tail, case].concat();
            if self.punctuation { key } else { words(&key) }
        })
    }
}

fn words(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

struct Name<'a> {
    index: usize,
    /// The parts up to the test's own name, joined by dots.
    path: String,
    /// The parameters, with their brackets.
    case: &'a str,
}

impl<'a> Name<'a> {
    fn all(names: &[&'a str]) -> Vec<Self> {
        names.iter().enumerate().map(|(index, name)| Self::new(index, name)).collect()
    }

    fn new(index: usize, name: &'a str) -> Self {
        let (path, case) = name.split_at(name.find('[').unwrap_or(name.len()));
        let path = path.trim_end_matches("()").replace(".py::", ".").replace("::", ".");
        Self { index, path: path.replace(['/', '\\', '#'], "."), case }
    }
}

#[cfg(test)]
mod tests {
    use super::tests_of;

    #[test]
    fn each_tools_spelling_finds_its_test() {
        for (context, test) in [
            ("tests/test_a.py::TestA::test_b[x/y.py::z]", "tests.test_a.TestA.test_b[x/y.py::z]"),
            ("test_a.TestA.test_b", "tests.test_a.TestA.test_b"),
            ("backend/tests/test_a.py::test_b", "tests.test_a.test_b"),
            ("org.acme.ParserTest#empty", "org.acme.ParserTest.empty()"),
            ("ParserTest_reads_tabs", "org.acme.ParserTest.reads tabs"),
            ("tests__adds", "my-crate.tests::adds"),
            ("test_b_1_", "tests.test_a.test_b[1]"),
        ] {
            assert_eq!(tests_of(&[context], &["other.test", test]), [[1]], "{context}");
        }
    }

    #[test]
    fn cases_that_differ_only_in_punctuation_stay_apart() {
        let matches = tests_of(&["t.py::f[a-b]", "t.py::f[a+b]"], &["t.f[a+b]", "t.f[a-b]"]);
        assert_eq!(matches, [[1], [0]]);
    }

    #[test]
    fn a_function_context_takes_all_the_functions_cases() {
        assert_eq!(tests_of(&["t.f"], &["t.f[1]", "t.f[2]", "t.g[1]"]), [[0, 1]]);
    }

    #[test]
    fn a_name_that_fits_two_tests_or_another_class_is_unmatched() {
        assert!(tests_of(&["empty"], &["Parser.empty", "Lexer.empty"])[0].is_empty());
        assert!(tests_of(&["Parser.empty"], &["Lexer.empty"])[0].is_empty());
        assert!(tests_of(&["t.py::f[1]"], &["t.f[2]"])[0].is_empty());
        assert!(tests_of(&["a.empty", "b.empty"], &["empty"]).iter().all(Vec::is_empty));
    }
}

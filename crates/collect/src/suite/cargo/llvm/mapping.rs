//! The coverage mapping in an executable: which source lines each sum of counters stands for.
//! LLVM's "Code Coverage Mapping Format" describes it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use object::{Object, ObjectSection, ReadCache};

use super::bytes::Bytes;
use super::{FunctionKey, Problem, profile};
use crate::suite::Error;
use crate::suite::error::at;

/// Versions 6 and 7, which are stored less one.
const VERSIONS: RangeInclusive<u64> = 5..=6;
/// More steps than this in expanding one expression mean that it refers to itself.
const MAX_STEPS: usize = 1 << 22;
/// A longer region is a table of data, or damage.
const MAX_REGION_LINES: u64 = 10_000;

/// An index into [`Mapping::file`], and a line from 1.
pub(crate) type SourceLine = (u32, u32);

/// The functions of any number of executables.
#[derive(Default)]
pub(crate) struct Mapping {
    files: IndexSet<PathBuf>,
    functions: HashMap<FunctionKey, Vec<Region>>,
}

struct Region {
    /// How often it ran is the sum of these counters, each times its sign.
    terms: Box<[(u32, i8)]>,
    file: u32,
    lines: RangeInclusive<u32>,
}

impl Mapping {
    pub(crate) fn file(&self, index: u32) -> &Path {
        &self.files[index as usize]
    }

    /// Adds an executable's functions. One that was built without coverage has none.
    pub(crate) fn add(&mut self, executable: &Path) -> Result<(), Error> {
        self.add_except(executable, None)
    }

    /// Adds them but for those that the crate called `left_out` defines.
    pub(crate) fn add_except(
        &mut self,
        executable: &Path,
        left_out: Option<&str>,
    ) -> Result<(), Error> {
        let cache = ReadCache::new(File::open(executable).map_err(at(executable))?);
        let object = object::File::parse(&cache).map_err(|error| wrong(executable, error))?;
        let section = |name| {
            let data = object.section_by_name(name).map_or(Ok(&[][..]), |section| section.data());
            data.map_err(|_| Problem::Damaged)
        };
        let mut add = || {
            let skipped = match left_out {
                Some(name) => functions_of(name, Bytes(section("__llvm_prf_names")?))?,
                None => HashSet::default(),
            };
            self.add_sections(section("__llvm_covmap")?, section("__llvm_covfun")?, &skipped)
        };
        add().map_err(|problem| wrong(executable, problem))
    }

    pub(crate) fn add_sections(
        &mut self,
        covmap: &[u8],
        covfun: &[u8],
        skipped: &HashSet<u64>,
    ) -> Result<(), Problem> {
        let units = self.add_units(Bytes(covmap))?;
        self.add_functions(Bytes(covfun), &units, skipped)
    }

    /// The lines that ran, by all the raw profiles in a folder.
    pub(crate) fn lines(&self, folder: &Path) -> Result<Vec<SourceLine>, Error> {
        let mut lines = Vec::new();
        for entry in folder.read_dir().map_err(at(folder))? {
            let path = entry.map_err(at(folder))?.path();
            if path.extension().is_none_or(|extension| extension != "profraw") {
                continue;
            }
            // A process that is killed as it starts leaves a part of a profile, with nothing run.
            let read = self.add_lines(&fs::read(&path).map_err(at(&path))?, &mut lines);
            if let Err(problem @ Problem::Version(..)) = read {
                return Err(wrong(&path, problem));
            }
        }
        lines.sort_unstable();
        lines.dedup();
        lines.shrink_to_fit();
        Ok(lines)
    }

    pub(crate) fn add_lines(
        &self,
        profile: &[u8],
        lines: &mut Vec<SourceLine>,
    ) -> Result<(), Problem> {
        profile::for_each_function(profile, |key, counters| {
            let regions = self.functions.get(&key).into_iter().flatten();
            for region in regions.filter(|region| region.ran(counters)) {
                lines.extend(region.lines.clone().map(|line| (region.file, line)));
            }
        })
    }

    /// The files of each unit of compilation, by the hash of their list.
    fn add_units(&mut self, mut section: Bytes) -> Result<HashMap<u64, Vec<u32>>, Problem> {
        let mut units = HashMap::default();
        while !section.0.is_empty() {
            let [_, size, _, version] = [(); 4].map(|()| section.u32());
            let (size, version) = (size?, version?);
            if !VERSIONS.contains(&version) {
                return Err(Problem::Version("coverage mapping", version + 1));
            }
            let list = section.take(size)?;
            section.align(size);
            units.insert(hash(list), self.add_files(Bytes(list))?);
        }
        Ok(units)
    }

    /// The first name is the compiler's working folder, which the others may be relative to.
    fn add_files(&mut self, mut list: Bytes) -> Result<Vec<u32>, Problem> {
        let count = list.leb128()?;
        let names = list.packed()?;
        let (mut names, mut folder) = (Bytes(&names), None);
        let mut add = |_| {
            let length = names.leb128()?;
            let name = Path::new(OsStr::from_bytes(names.take(length)?));
            Ok(self.files.insert_full(folder.get_or_insert(name).join(name)).0 as u32)
        };
        (0..count).map(&mut add).collect()
    }

    fn add_functions(
        &mut self,
        mut section: Bytes,
        units: &HashMap<u64, Vec<u32>>,
        skipped: &HashSet<u64>,
    ) -> Result<(), Problem> {
        const HEADER_BYTES: u64 = 28;
        while !section.0.is_empty() {
            let (name, size, body, unit) =
                (section.u64()?, section.u32()?, section.u64()?, section.u64()?);
            let data = Bytes(section.take(size)?);
            section.align(HEADER_BYTES + size);
            if !skipped.contains(&name) && !self.functions.contains_key(&(name, body)) {
                let files = units.get(&unit).ok_or(Problem::Damaged)?;
                self.functions.insert((name, body), regions(data, files)?);
            }
        }
        Ok(())
    }
}

impl Region {
    fn ran(&self, counters: &[[u8; 8]]) -> bool {
        let term = |&(counter, sign): &(u32, i8)| {
            let count =
                counters.get(counter as usize).map_or(0, |bytes| u64::from_le_bytes(*bytes));
            i128::from(count) * i128::from(sign)
        };
        self.terms.iter().map(term).sum::<i128>() > 0
    }
}

/// One function's regions of code that can run.
fn regions(mut data: Bytes, unit: &[u32]) -> Result<Vec<Region>, Problem> {
    let files: Vec<u32> = (0..data.leb128()?)
        .map(|_| unit.get(data.leb128()? as usize).copied().ok_or(Problem::Damaged))
        .collect::<Result<_, _>>()?;
    let expressions: Vec<_> = (0..data.leb128()?)
        .map(|_| Ok([data.leb128()?, data.leb128()?]))
        .collect::<Result<_, Problem>>()?;

    let mut regions = Vec::new();
    for file in files {
        let mut first = 0_u32;
        for _ in 0..data.leb128()? {
            let counter = data.leb128()?;
            // Branches and MC/DC records, marked by these pseudo-counters, have further fields.
            let further = match counter {
                0b100_000 | 0b101_000 => 2,
                0b110_000 => 5,
                _ => 0,
            };
            (0..further).try_for_each(|_| data.leb128().map(drop))?;
            let [step, _, length, end_column] = [(); 4].map(|()| data.leb128());
            first = first.saturating_add(step? as u32);
            let lines = first..=first.saturating_add(length?.min(MAX_REGION_LINES) as u32);
            let is_gap = end_column? >> 31 == 1;
            if counter & 3 != 0 && !is_gap {
                regions.push(Region { terms: terms(counter, &expressions)?, file, lines });
            }
        }
    }
    Ok(regions)
}

/// The two low bits of a counter say whether it is zero, a real counter, a difference or a sum.
fn terms(counter: u64, expressions: &[[u64; 2]]) -> Result<Box<[(u32, i8)]>, Problem> {
    let (mut pending, mut terms) = (vec![(counter, 1)], Vec::new());
    for _ in 0..MAX_STEPS {
        let Some((counter, sign)) = pending.pop() else { return Ok(terms.into()) };
        let (tag, index) = (counter & 3, counter >> 2);
        if tag == 1 {
            terms.push((index as u32, sign));
        } else if tag > 1 {
            let &[left, right] = expressions.get(index as usize).ok_or(Problem::Damaged)?;
            pending.extend([(left, sign), (right, if tag == 2 { -sign } else { sign })]);
        }
    }
    Err(Problem::Damaged)
}

/// The hashes of the functions that a crate defines. In a symbol, the defining crate comes first.
fn functions_of(name: &str, mut names: Bytes) -> Result<HashSet<u64>, Problem> {
    let (mangled, mut hashes) = (format!("{}{name}", name.len()), HashSet::default());
    while !names.0.is_empty() {
        if names.0[0] == 0 {
            names.take(1)?;
            continue;
        }
        for symbol in String::from_utf8_lossy(&names.packed()?).split('\u{1}') {
            let first_crate = symbol.split_once("Cs").and_then(|(_, rest)| rest.split_once('_'));
            if first_crate.is_some_and(|(_, rest)| rest.starts_with(&mangled)) {
                hashes.insert(hash(symbol.as_bytes()));
            }
        }
    }
    Ok(hashes)
}

fn hash(data: &[u8]) -> u64 {
    u128::from_le_bytes(md5::compute(data).0) as u64
}

fn wrong(path: &Path, problem: impl ToString) -> Error {
    Error::Coverage { path: path.to_owned(), problem: problem.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_else_branch_is_the_entry_less_the_then_branch() {
        // One file; expression 0 is (counter 0, counter 1); lines 3, 4 and 6 to 7.
        let data = [1, 0, 1, 1, 5, 3, 1, 3, 1, 0, 9, 5, 1, 1, 0, 9, 2, 2, 1, 1, 9];
        let regions = regions(Bytes(&data), &[0]).unwrap();
        let ran = |counts: [u64; 2]| -> Vec<u32> {
            let ran = regions.iter().filter(|region| region.ran(&counts.map(u64::to_le_bytes)));
            ran.flat_map(|region| region.lines.clone()).collect()
        };
        assert_eq!(ran([2, 2]), [3, 4]);
        assert_eq!(ran([2, 0]), [3, 6, 7]);
    }

    #[test]
    fn an_expression_that_refers_to_itself_is_refused() {
        assert!(terms(3, &[[0, 3]]).is_err());
    }
}

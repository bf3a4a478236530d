//! One row of the activity matrix.

/// The indices of the components that one run went through.
///
/// It is stored as a bit set or as a sorted list, whichever is smaller, so a hit never costs more than
/// four bytes.
///
/// ```
/// use etiology_spectra::Hits;
///
/// let hits: Hits = [7, 2, 7].into_iter().collect();
/// assert_eq!(hits.iter().collect::<Vec<_>>(), [2, 7]);
/// assert_eq!(hits, Hits::from_bits(&[0b1000_0100]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hits(Storage);

/// The choice depends on the set alone, so equal sets are equal values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Storage {
    List(Box<[u32]>),
    /// The last word is not zero.
    Bits {
        words: Box<[u64]>,
        len: usize,
    },
}

fn bits_are_smaller(len: usize, words: usize) -> bool {
    2 * words < len
}

impl Hits {
    /// From a bit set: component `i` is bit `i % 64` of word `i / 64`.
    pub fn from_bits(words: &[u64]) -> Self {
        let used = words.iter().rposition(|&word| word != 0);
        let words = &words[..used.map_or(0, |last| last + 1)];
        let len = words.iter().map(|word| word.count_ones() as usize).sum();
        if bits_are_smaller(len, words.len()) {
            let words = words.into();
            return Self(Storage::Bits { words, len });
        }
        let mut list = Vec::with_capacity(len);
        list.extend(ones(words).map(narrow));
        Self(Storage::List(list.into()))
    }

    /// How many components were hit.
    pub fn len(&self) -> usize {
        match &self.0 {
            Storage::List(list) => list.len(),
            Storage::Bits { len, .. } => *len,
        }
    }

    /// Whether the run went through nothing.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the run went through `component`.
    pub fn contains(&self, component: usize) -> bool {
        match &self.0 {
            Storage::List(list) => list.binary_search(&narrow(component)).is_ok(),
            Storage::Bits { words, .. } => {
                words.get(component / 64).is_some_and(|word| word >> (component % 64) & 1 == 1)
            }
        }
    }

    /// The components, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        let (list, words): (&[u32], &[u64]) = match &self.0 {
            Storage::List(list) => (list, &[]),
            Storage::Bits { words, .. } => (&[], words),
        };
        list.iter().map(|&index| index as usize).chain(ones(words))
    }

    pub(crate) fn last(&self) -> Option<usize> {
        match &self.0 {
            Storage::List(list) => list.last().map(|&index| index as usize),
            Storage::Bits { words, .. } => {
                let top = words.last()?.leading_zeros() as usize;
                Some(64 * words.len() - 1 - top)
            }
        }
    }
}

impl FromIterator<usize> for Hits {
    /// The indices may come in any order, and may repeat.
    fn from_iter<I: IntoIterator<Item = usize>>(components: I) -> Self {
        let mut list: Vec<u32> = components.into_iter().map(narrow).collect();
        list.sort_unstable();
        list.dedup();
        let width = list.last().map_or(0, |&last| last as usize / 64 + 1);
        if !bits_are_smaller(list.len(), width) {
            return Self(Storage::List(list.into()));
        }
        let mut words = vec![0_u64; width].into_boxed_slice();
        for &index in &list {
            words[index as usize / 64] |= 1 << (index % 64);
        }
        let len = list.len();
        Self(Storage::Bits { words, len })
    }
}

/// No spectrum has a component `u32::MAX`, so a saturated index is refused when its run is added.
fn narrow(index: usize) -> u32 {
    u32::try_from(index).unwrap_or(u32::MAX)
}

fn ones(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(at, &word)| {
        let mut rest = word;
        std::iter::from_fn(move || {
            let bit = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(64 * at + bit)
        })
    })
}

//! Ambiguity groups: components that no run tells apart.

use crate::Hits;

/// A partition of the components, in which two share a group when the same runs went through both.
///
/// Groups are numbered from 0, in the order of their first members.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    group_of: Vec<u32>,
    members: Vec<usize>,
    starts: Vec<usize>,
}

/// A class of the partition while it is being refined.
#[derive(Clone, Copy)]
struct Class {
    size: u32,
    /// The last row that moved members out, counted from 1, and where it moved them.
    split_by: u32,
    split_into: u32,
}

impl Groups {
    /// Groups the components `0..count` by the rows that hit them, in time linear in the hits.
    /// Hits outside that range are ignored.
    ///
    /// ```
    /// use etiology_spectra::{Groups, Hits};
    ///
    /// let rows = [Hits::from_iter([0, 1, 2]), Hits::from_iter([0, 2])];
    /// let groups = Groups::by_rows(4, &rows);
    /// assert_eq!(groups.iter().collect::<Vec<_>>(), [&[0, 2][..], &[1], &[3]]);
    /// ```
    pub fn by_rows<'a>(count: usize, rows: impl IntoIterator<Item = &'a Hits>) -> Self {
        let empty = Class { size: 0, split_by: 0, split_into: 0 };
        let mut classes = vec![Class { size: count as u32, ..empty }];
        let mut class_of = vec![0_u32; count];
        let mut unused: Vec<u32> = Vec::new();
        for (hits, row) in rows.into_iter().zip(1..) {
            hits.iter().for_each(|component| {
                let Some(class) = class_of.get_mut(component) else {
                    return;
                };
                let old = *class as usize;
                if classes[old].split_by != row {
                    if classes[old].size == 1 {
                        return;
                    }
                    classes[old].split_by = row;
                    classes[old].split_into = unused.pop().unwrap_or_else(|| {
                        classes.push(empty);
                        classes.len() as u32 - 1
                    });
                }
                *class = classes[old].split_into;
                classes[*class as usize].size += 1;
                classes[old].size -= 1;
                if classes[old].size == 0 {
                    unused.push(old as u32);
                }
            });
        }
        Self::numbered(class_of, &classes)
    }

    fn numbered(mut group_of: Vec<u32>, classes: &[Class]) -> Self {
        let mut numbers = vec![None; classes.len()];
        let (mut starts, mut next_free) = (vec![0], Vec::new());
        let mut members = vec![0; group_of.len()];
        for (component, class) in group_of.iter_mut().enumerate() {
            let size = classes[*class as usize].size as usize;
            let group = *numbers[*class as usize].get_or_insert_with(|| {
                let start = starts[next_free.len()];
                starts.push(start + size);
                next_free.push(start);
                next_free.len() - 1
            });
            members[next_free[group]] = component;
            next_free[group] += 1;
            *class = group as u32;
        }
        Self { group_of, members, starts }
    }

    /// How many groups there are.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no components at all.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The group that `component` is in.
    ///
    /// # Panics
    ///
    /// If there is no such component.
    pub fn group_of(&self, component: usize) -> usize {
        self.group_of[component] as usize
    }

    /// The components of `group`, in ascending order.
    ///
    /// # Panics
    ///
    /// If `group` is not below [`len`](Self::len).
    pub fn members(&self, group: usize) -> &[usize] {
        &self.members[self.starts[group]..self.starts[group + 1]]
    }

    /// The members of each group.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        (0..self.len()).map(|group| self.members(group))
    }
}

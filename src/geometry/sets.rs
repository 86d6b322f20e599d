//! Disjoint sets, for finding what is connected.

/// A union–find structure, in which a set's root is its lowest member.
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn new(count: u32) -> Self {
        Self { parents: (0..count).collect() }
    }

    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            self.parents[member as usize] = self.parents[self.parents[member as usize] as usize];
            member = self.parents[member as usize];
        }
        member
    }

    /// Returns whether the two were in different sets.
    pub fn join(&mut self, one: u32, other: u32) -> bool {
        let [one, other] = [self.root(one), self.root(other)];
        self.parents[one.max(other) as usize] = one.min(other);
        one != other
    }
}

//! Indexing a patch's records without bounds checks.

/// An index into a patch of 32-byte records. It is checked once and kept as a byte offset, since gathering records is
/// most of a constraint's cost.
#[derive(Clone, Copy)]
pub struct Place(u16);

/// The number of records in a patch, including a spare for idle lanes.
pub const PLACES: usize = 513;

impl Default for Place {
    fn default() -> Self {
        Self::new(PLACES as u16 - 1)
    }
}

impl Place {
    pub fn new(place: u16) -> Self {
        assert!(usize::from(place) < PLACES, "a patch has no place {place}");
        Self(place * 32)
    }

    #[inline(always)]
    pub fn of<T>(self, records: &[T; PLACES]) -> &T {
        const { assert!(size_of::<T>() == 32) };
        // SAFETY: this is the offset of one of the records.
        unsafe { &*records.as_ptr().byte_add(self.0.into()) }
    }

    #[inline(always)]
    pub fn of_mut<T>(self, records: &mut [T; PLACES]) -> &mut T {
        const { assert!(size_of::<T>() == 32) };
        // SAFETY: as above.
        unsafe { &mut *records.as_mut_ptr().byte_add(self.0.into()) }
    }
}

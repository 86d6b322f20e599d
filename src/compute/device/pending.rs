//! Reads that complete later.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Gpu;
use super::readback::Arrival;
use crate::error::{Error, Result};

/// A value that has been asked for, and may still be on its way from the GPU.
///
/// It is the value as of the request, whatever steps are submitted afterwards. On the CPU backends it is ready at once.
#[must_use]
pub struct Pending<T> {
    /// The copies from the device that it is made from.
    copies: Vec<(Gpu, Arrival)>,
    finish: Box<dyn FnOnce() -> Result<T> + Send>,
}

impl<T> Pending<T> {
    /// Whether [`Pending::wait`] would return at once. This never waits.
    pub fn is_ready(&self) -> bool {
        // A device that has failed will deliver nothing more, and `wait` reports that.
        let has_failed = |gpu: &Gpu| gpu.poll(wgpu::PollType::Poll).is_err();
        // The poll may deliver the copy, so look again after it.
        self.copies.iter().all(|(gpu, arrival)| arrival.get().is_some() || has_failed(gpu) || arrival.get().is_some())
    }

    /// Waits for the value, unless it [is ready](Pending::is_ready).
    ///
    /// # Errors
    /// [`Error::Device`] if the device fails.
    pub fn wait(self) -> Result<T, Error> {
        (self.finish)()
    }
}

impl<T: Send + 'static> Pending<T> {
    pub(crate) fn ready(value: T) -> Self {
        Self { copies: Vec::new(), finish: Box::new(|| Ok(value)) }
    }

    pub(super) fn after(gpu: Gpu, arrival: Arrival, finish: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        Self { copies: vec![(gpu, arrival)], finish: Box::new(finish) }
    }

    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U + Send + 'static) -> Pending<U> {
        Pending { copies: self.copies, finish: Box::new(|| (self.finish)().map(change)) }
    }

    /// Works the value out now if it needs nothing from a device, so that what it is made from is freed.
    pub(crate) fn eagerly(self) -> Self {
        if !self.copies.is_empty() {
            return self;
        }
        let value = self.wait();
        Self { copies: Vec::new(), finish: Box::new(|| value) }
    }

    pub(crate) fn try_map<U>(self, change: impl FnOnce(T) -> Result<U> + Send + 'static) -> Pending<U> {
        Pending { copies: self.copies, finish: Box::new(|| (self.finish)().and_then(change)) }
    }

    /// The same value, with the field that `field` picks set from another read.
    pub(crate) fn with<U: 'static + Send>(self, field: fn(&mut T) -> &mut U, read: Pending<U>) -> Self {
        self.zip(read).map(move |(mut whole, part)| {
            *field(&mut whole) = part;
            whole
        })
    }

    pub(crate) fn zip<U: 'static>(self, other: Pending<U>) -> Pending<(T, U)> {
        let copies = [self.copies, other.copies].concat();
        Pending { copies, finish: Box::new(|| Ok(((self.finish)()?, (other.finish)()?))) }
    }
}

impl<T: Send + 'static> Pending<Vec<Pending<T>>> {
    /// Is ready when all are. Each is still converted only when it is waited for, so they are never all held twice.
    pub(crate) fn all(each: impl IntoIterator<Item = Pending<T>>) -> Self {
        let each = Vec::from_iter(each);
        Self { copies: each.iter().flat_map(|one| one.copies.clone()).collect(), finish: Box::new(|| Ok(each)) }
    }
}

impl<T: Send + 'static> Pending<Vec<T>> {
    /// The lists, end to end.
    pub(crate) fn concat(lists: impl IntoIterator<Item = Self>) -> Self {
        let (copies, finishes): (Vec<_>, Vec<_>) = lists.into_iter().map(|list| (list.copies, list.finish)).unzip();
        let finish = || {
            let mut all = Vec::new();
            finishes.into_iter().try_for_each(|finish| finish().map(|list| all.extend(list))).map(|()| all)
        };
        Self { copies: copies.concat(), finish: Box::new(finish) }
    }

    pub(crate) fn map_each<U>(self, change: impl FnMut(T) -> U + Send + 'static) -> Pending<Vec<U>> {
        self.map(|list| list.into_iter().map(change).collect())
    }
}

impl<T> std::fmt::Debug for Pending<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Pending").finish_non_exhaustive()
    }
}

/// A [`Pending`] value that can be cloned. The first clone to wait for it keeps it for the others.
#[derive(Clone)]
pub struct Shared<T> {
    pending: Arc<Mutex<Option<Pending<T>>>>,
    value: Arc<OnceLock<Result<T>>>,
}

impl<T: Clone> Shared<T> {
    pub fn new(pending: Pending<T>) -> Self {
        Self { pending: Arc::new(Mutex::new(Some(pending))), value: Arc::default() }
    }

    pub fn is_ready(&self) -> bool {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner).as_ref().is_none_or(Pending::is_ready)
    }

    pub fn wait(&self) -> Result<T> {
        let take = || self.pending.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.value.get_or_init(|| take().expect("only this takes it, and only once").wait()).clone()
    }
}

//! Buffers, bindings and dispatches: what a driver is asked to do.

use std::any::Any;
use std::ops::{BitOr, Range};
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// One of a driver's own objects.
#[derive(Clone)]
pub(crate) struct Handle(Arc<dyn Object>);

trait Object: Any + Send + Sync + RefUnwindSafe {
    fn is(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Send + Sync + RefUnwindSafe + PartialEq> Object for T {
    fn is(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl Handle {
    pub fn new(object: impl Any + Send + Sync + RefUnwindSafe + PartialEq) -> Self {
        Self(Arc::new(object))
    }

    pub fn get<T: Any>(&self) -> &T {
        (&*self.0 as &dyn Any).downcast_ref().expect("a handle goes back to the driver that made it")
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        self.0.is(&*other.0)
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Buffer {
    pub handle: Handle,
    pub size: u64,
    pub usage: Usage,
}

/// What a buffer may be used for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Usage(u8);

impl Usage {
    pub const NONE: Self = Self(0);
    pub const MAP_READ: Self = Self(1);
    pub const COPY_SRC: Self = Self(2);
    pub const COPY_DST: Self = Self(4);
    pub const INDEX: Self = Self(8);
    pub const VERTEX: Self = Self(16);
    pub const STORAGE: Self = Self(32);
    /// Such a buffer is mapped when it is made.
    pub const MAP_WRITE: Self = Self(64);

    pub fn has(self, other: Self) -> bool {
        self | other == self
    }
}

impl BitOr for Usage {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Some bytes of a buffer.
#[derive(Clone, PartialEq)]
pub(crate) struct Slice {
    pub buffer: Buffer,
    pub bytes: Range<u64>,
}

impl Buffer {
    pub fn slice(&self, bytes: Range<u64>) -> Slice {
        Slice { buffer: self.clone(), bytes }
    }

    pub fn whole(&self) -> Slice {
        self.slice(0..self.size)
    }
}

/// A shader bound to its buffers, ready to be run again and again.
#[derive(Clone)]
pub(crate) struct Dispatch {
    pub pipeline: Handle,
    pub groups: Vec<Handle>,
    pub workgroups: [u32; 2],
}

#[derive(Clone)]
pub(crate) enum Command {
    Copy {
        from: Slice,
        to: Buffer,
        at: u64,
    },
    Dispatch(Dispatch),
    /// Maps the bytes for reading once the submission has run, and says so.
    Map(Slice, Arc<dyn Fn(Result<(), String>) + Send + Sync + RefUnwindSafe>),
    /// Maps a buffer for writing again. It is ready no later than any `Map` that follows.
    Reopen(Buffer),
}

/// A submission, as its driver knows it.
pub(crate) type Submission = Arc<dyn Any + Send + Sync + RefUnwindSafe>;

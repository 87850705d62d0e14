//! What a shader is told about its grid when it is compiled, so that it can leave out the other cases.

use crate::ground::Ground;
use crate::query::Search;

/// Each is `None` if the shader must look. Only a new upload changes any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Traits {
    pub is_narrow: Option<bool>,
    pub has_flags: Option<bool>,
    pub scales_exactly: Option<bool>,
    /// Whether any cell has the other diagonal than the main one.
    pub is_mixed: Option<bool>,
}

impl Traits {
    pub const UNKNOWN: Self = Self { is_narrow: None, has_flags: None, scales_exactly: None, is_mixed: None };

    pub fn of(ground: &Ground) -> Self {
        let Ground::Grid(field) = ground else { return Self::UNKNOWN };
        let (has_flags, parity) = (!field.flags.words().is_empty(), field.parity);
        Self {
            is_narrow: Some(field.samples.coding.is_some()),
            has_flags: Some(has_flags),
            scales_exactly: Some(field.axes.iter().all(|axis| axis.scales_exactly)),
            is_mixed: Some(has_flags || (parity.column | parity.row | parity.base) != 0),
        }
    }

    /// A walk gains less and is slow to compile, so it has just two forms: for plain f32 samples, and for any.
    /// Collisions are the slowest, and have one, so that a grid's first hole does not stall a frame for seconds.
    pub fn for_walk(self, search: Search) -> Self {
        let plain = Self { is_narrow: Some(false), has_flags: Some(false), ..Self::UNKNOWN };
        let is_plain = (self.is_narrow, self.has_flags) == (plain.is_narrow, plain.has_flags);
        if is_plain && search != Search::Collide { plain } else { Self::UNKNOWN }
    }

    /// The constants that `grid.wgsl` reads.
    pub fn text(self) -> String {
        let named = [
            ("IS_NARROW", self.is_narrow),
            ("HAS_FLAGS", self.has_flags),
            ("SCALES_EXACTLY", self.scales_exactly),
            ("IS_MIXED", self.is_mixed),
        ];
        let value =
            |known: Option<bool>| known.map_or("TG_MAYBE", |is| if is { "TG_ALWAYS" } else { "TG_NEVER" });
        named.map(|(name, known)| format!("const TG_{name} = {};\n", value(known))).concat()
    }
}

//! What a file of ours says of the axes that its ground came in, so that it opens as the same ground.

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};
use crate::ground::{Anchor, Axes};
use crate::query::Up;

/// The first line of an OBJ file whose z is up. To other programs it is a comment.
pub const Z_UP_COMMENT: &str = "# trueground: z is up";

/// In a glTF's `asset.extras.trueground`. The scene has been turned to stand on Y, as glTF's must.
#[derive(Deserialize, Serialize)]
pub struct Record {
    up: UpName,
    /// If the map has other units than the heights. The scene is then in the local frame, so that it is to scale.
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<Frame>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum UpName {
    Z,
}

#[derive(Deserialize, Serialize)]
struct Frame {
    position: [f64; 2],
    scale: [f64; 2],
    degrees: bool,
    height_unit: f64,
}

impl Record {
    /// `None` if glTF's own axes say it all.
    pub fn of(axes: Axes) -> Option<Self> {
        let anchor = axes.anchor();
        let (position, scale, height_unit) = (anchor.position(), anchor.scale(), anchor.height_unit());
        let frame = (scale[0] != 1.0).then_some(Frame {
            position,
            scale,
            degrees: anchor.is_geographic(),
            height_unit,
        });
        (axes.up() == Up::Z).then_some(Self { up: UpName::Z, frame })
    }

    pub fn is_local(&self) -> bool {
        self.frame.is_some()
    }

    pub fn anchor(&self) -> Result<Option<Anchor>> {
        let Some(Frame { position, scale, degrees, height_unit }) = self.frame else { return Ok(None) };
        match [scale[0], -scale[1], height_unit].iter().all(|factor| (1e-12..1e12).contains(factor)) {
            true => Anchor::recorded(position, scale, degrees, height_unit).checked().map(Some),
            false => Err(Error::input("the frame in its asset's extras has no sound scale")),
        }
    }
}

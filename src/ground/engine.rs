//! How other software cuts and stores a heightfield.

use std::fmt;
use std::str::FromStr;

use crate::base::{Error, Result};
use crate::ground::Diagonals;

/// The conventions of a physics or game engine. Each says where they come from: a test against the engine's own
/// answers, or its source.
///
/// ```
/// use trueground::{Diagonals, Engine};
///
/// assert_eq!("godot".parse::<Engine>()?.diagonals(), Some(Diagonals::Anti));
/// assert_eq!(Engine::Unity.size_at_least([1000, 600]), Some([1025, 1025]));
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Rapier and Avian, through parry: anti. Tested against parry 0.31. See
    /// [`Heightfield::to_parry`](crate::Heightfield::to_parry).
    Rapier,
    /// Main and square; `f32::MAX` is a hole. Read from its source.
    Jolt,
    /// Anti while the tessellation flags are clear; signed 16-bit samples. Read from its source.
    PhysX,
    /// Bullet's default: anti. Tested against Bullet 3.24.
    Bullet,
    /// Bullet with `flipQuadEdges`: main. Tested against Bullet 3.24.
    BulletFlip,
    /// Bullet's diamond subdivision: checker-even. Tested against Bullet 3.24's contacts; its rays disagree with them.
    BulletDiamond,
    /// Bullet's zigzag subdivision: rows-even. Tested as the diamond is, and with the same caution.
    BulletZigzag,
    /// `HeightMapShape3D`: anti; square cells and a uniform scale; NaN is a hole. Read from its source.
    Godot,
    /// Godot's Terrain3D draws main, though its own query is bilinear. Read from its source.
    Terrain3D,
    /// Main; 2ⁿ + 1 square; unsigned 16-bit samples. It is closed source, so this is from others' reports.
    Unity,
    /// Unsigned 16-bit samples with zero at 32768. Its diagonal is not established, and nothing is tested.
    Unreal,
    /// Main with rows along +y, which is anti in the row order of its PNG files. Read from its source.
    MuJoCo,
    /// Main, Z-up; square cells; signed 16-bit samples whose first axis is x. It moves vertices on steep slopes, where only its mesh is the truth. Read from its source.
    IsaacLab,
    /// Anti. Read from its source.
    ThreeJs,
    /// Anti. Read from its source.
    Bevy,
    /// Babylon.js: anti. Read from its source.
    Babylon,
    /// The Open Dynamics Engine: anti. Read from its source.
    Ode,
    /// Anti, with rows that run south. Read from its source.
    Cesium,
    /// Rows-even, in its terrain's own space; 2ⁿ + 1 square. Read from its source.
    Ogre,
}

impl Engine {
    /// Every engine.
    pub const ALL: &[Self] = &[
        Self::Rapier,
        Self::Jolt,
        Self::PhysX,
        Self::Bullet,
        Self::BulletFlip,
        Self::BulletDiamond,
        Self::BulletZigzag,
        Self::Godot,
        Self::Terrain3D,
        Self::Unity,
        Self::Unreal,
        Self::MuJoCo,
        Self::IsaacLab,
        Self::ThreeJs,
        Self::Bevy,
        Self::Babylon,
        Self::Ode,
        Self::Cesium,
        Self::Ogre,
    ];

    /// How it cuts its cells, or `None` if that is not established.
    pub fn diagonals(self) -> Option<Diagonals> {
        use Engine::*;
        match self {
            Jolt | BulletFlip | Terrain3D | Unity | MuJoCo | IsaacLab => Some(Diagonals::Main),
            Rapier | PhysX | Bullet | Godot | ThreeJs | Bevy | Babylon | Ode | Cesium => {
                Some(Diagonals::Anti)
            }
            BulletDiamond => Some(Diagonals::CheckerEven),
            BulletZigzag | Ogre => Some(Diagonals::RowsEven),
            Unreal => None,
        }
    }

    /// Whether its grid of heights can have holes.
    pub fn has_holes(self) -> bool {
        matches!(self, Self::Rapier | Self::Jolt | Self::PhysX | Self::Godot)
    }

    #[cfg(feature = "io")]
    pub(crate) fn needs_square_cells(self) -> bool {
        matches!(self, Self::Godot | Self::Terrain3D | Self::Unreal | Self::IsaacLab | Self::Ogre)
    }

    /// The smallest grid that it imports with at least this many samples along each side, if there is one.
    pub fn size_at_least(self, size: [u32; 2]) -> Option<[u32; 2]> {
        let longer = size[0].max(size[1]);
        let square = |sides: &[u32]| sides.iter().find(|&&side| side >= longer).map(|&side| [side; 2]);
        match self {
            Self::Unity => square(&[33, 65, 129, 257, 513, 1025, 2049, 4097]),
            Self::Unreal => square(&[127, 253, 505, 1009, 2017, 4033, 8129]),
            Self::Ogre => {
                square(&[3, 5, 9, 17, 33, 65, 129, 257, 513, 1025, 2049, 4097, 8193, 16_385, 32_769])
            }
            Self::Jolt => Some([longer.max(4); 2]),
            _ => Some(size),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Rapier => "rapier",
            Self::Jolt => "jolt",
            Self::PhysX => "physx",
            Self::Bullet => "bullet",
            Self::BulletFlip => "bullet-flip",
            Self::BulletDiamond => "bullet-diamond",
            Self::BulletZigzag => "bullet-zigzag",
            Self::Godot => "godot",
            Self::Terrain3D => "terrain3d",
            Self::Unity => "unity",
            Self::Unreal => "unreal",
            Self::MuJoCo => "mujoco",
            Self::IsaacLab => "isaac-lab",
            Self::ThreeJs => "threejs",
            Self::Bevy => "bevy",
            Self::Babylon => "babylon",
            Self::Ode => "ode",
            Self::Cesium => "cesium",
            Self::Ogre => "ogre",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Letter case and punctuation do not matter, and `parry` and `avian` are Rapier.
impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let plain = |name: &str| name.to_ascii_lowercase().replace(['-', '_', '.', ' '], "");
        let wanted = match plain(name).as_str() {
            "parry" | "avian" => "rapier".into(),
            "babylonjs" => "babylon".into(),
            other => other.to_owned(),
        };
        Self::ALL.iter().copied().find(|engine| plain(engine.name()) == wanted).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|engine| engine.name()).collect();
            Error::input(format!("no engine is called {name:?}; they are {}", names.join(", ")))
        })
    }
}

//! Tells whether a file on the disk is the one that a bake would make.

use crate::ground::Ground;

pub fn checksum(bytes: &[u8]) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    format!("{:08x}", crc.sum())
}

/// The same on every machine, as the standard library's hash need not be.
pub fn fingerprint(settings: &str, ground: &Ground) -> String {
    let mut hash = 0u64;
    let mut feed =
        |word: u32| hash = (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    settings.bytes().map(u32::from).for_each(&mut feed);
    match ground {
        Ground::Grid(field) => {
            field.vertices().for_each(|[_, y, _]| feed(if y.is_nan() { !0 } else { y.to_bits() }))
        }
        Ground::World(_) => unreachable!("a world is refused"),
        Ground::Mesh(mesh) => {
            mesh.vertices().as_flattened().iter().for_each(|coordinate| feed(coordinate.to_bits()));
            mesh.triangles().as_flattened().iter().copied().for_each(feed);
        }
    }
    format!("{hash:016x}")
}

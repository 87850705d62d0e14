//! The ways in which a TIFF compresses a strip or a tile.

use std::io::Read;

#[derive(Clone, Copy, PartialEq)]
pub enum Codec {
    None,
    Lzw,
    Deflate,
    PackBits,
    Zstd,
    Lerc,
}

impl Codec {
    pub fn numbered(number: usize) -> Result<Self, String> {
        let name = match number {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            34887 => return Ok(Self::Lerc),
            50000 => return Ok(Self::Zstd),
            6 | 7 => "JPEG",
            34925 => "LZMA",
            50001 => "WebP",
            50002 | 52546 => "JPEG XL",
            _ => &format!("number {number}"),
        };
        Err(format!("{name} compression is not supported"))
    }

    /// More than it can shrink data by. LERC has no such limit, so its own is that of sparse files.
    pub fn best_compression(self) -> u64 {
        match self {
            Self::Lerc => 1 << 18,
            Self::Zstd => 1 << 15,
            _ => 1 << 12,
        }
    }

    /// Fills the empty `bytes` with the first `wanted` that `stored` stands for.
    pub fn decompress(self, stored: &[u8], wanted: usize, bytes: &mut Vec<u8>) -> Result<(), String> {
        // No codec grows data by more. Without this, every tile could have the whole file searched for its bytes.
        // ZSTD gives nothing before its window is full.
        let most =
            if self == Self::Zstd { usize::MAX } else { wanted.saturating_mul(2).saturating_add(1024) };
        let stored = &stored[..stored.len().min(most)];
        let undecodable = |why: &dyn std::fmt::Display| format!("cannot be decompressed: {why}");
        match self {
            Self::Zstd => zstd(stored, wanted, bytes).map_err(|why| undecodable(&why))?,
            Self::None | Self::Lerc => bytes.extend(&stored[..stored.len().min(wanted)]),
            Self::Lzw => lzw(stored, wanted, bytes).map_err(|why| undecodable(&why))?,
            Self::PackBits => pack_bits(stored, wanted, bytes),
            Self::Deflate => deflate(stored, wanted, bytes).map_err(|why| undecodable(&why))?,
        }
        if bytes.len() < wanted { Err(format!("has {} of its {wanted} bytes", bytes.len())) } else { Ok(()) }
    }
}

fn deflate(stored: &[u8], wanted: usize, bytes: &mut Vec<u8>) -> std::io::Result<()> {
    let mut decoder = flate2::read::ZlibDecoder::new(stored);
    decoder.by_ref().take(wanted as u64).read_to_end(bytes)?;
    // Asking for more makes the decoder reach its checksum.
    decoder.read(&mut [0]).map(drop)
}

fn zstd(stored: &[u8], wanted: usize, bytes: &mut Vec<u8>) -> std::io::Result<()> {
    let decoder = ruzstd::decoding::StreamingDecoder::new(stored).map_err(std::io::Error::other)?;
    decoder.take(wanted as u64).read_to_end(bytes).map(drop)
}

fn lzw(mut stored: &[u8], wanted: usize, bytes: &mut Vec<u8>) -> Result<(), weezl::LzwError> {
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut block = vec![0; wanted.min(1 << 16)];
    while bytes.len() < wanted {
        let step = decoder.decode_bytes(stored, &mut block);
        stored = &stored[step.consumed_in..];
        bytes.extend(&block[..step.consumed_out.min(wanted - bytes.len())]);
        if bytes.len() >= wanted || !matches!(step.status?, weezl::LzwStatus::Ok) {
            break;
        }
    }
    Ok(())
}

fn pack_bits(mut stored: &[u8], wanted: usize, bytes: &mut Vec<u8>) {
    while bytes.len() < wanted
        && let [header, rest @ ..] = stored
    {
        let (taken, repeats) = match usize::from(*header) {
            literal @ ..128 => (literal + 1, 1),
            128 => (0, 0),
            run => (1, 257 - run),
        };
        let piece;
        (piece, stored) = rest.split_at(taken.min(rest.len()));
        bytes.extend(piece.iter().cycle().take((piece.len() * repeats).min(wanted - bytes.len())));
    }
}

//! Reads SPIR-V.

use std::collections::HashMap;

pub const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_CALL: u32 = 57;
const OP_ENTRY_POINT: u32 = 15;
const HEADER_WORDS: usize = 5;

/// The place, the opcode and the operands of each.
pub fn instructions(spirv: &[u32]) -> impl Iterator<Item = (usize, u32, &[u32])> {
    let end = |at: usize| at + (spirv[at] >> 16) as usize;
    let places = std::iter::successors(Some(HEADER_WORDS), move |&at| {
        Some(end(at)).filter(|&next| next < spirv.len())
    });
    places.map(move |at| (at, spirv[at] & 0xffff, &spirv[at + 1..end(at)]))
}

/// How many instructions the entry point has once each call has been replaced by its function, as drivers do.
pub fn inlined_length(spirv: &[u32]) -> u64 {
    // naga writes a function before its callers.
    let (mut lengths, mut function, mut entry) = (HashMap::<u32, u64>::new(), 0, 0);
    for (_, opcode, operands) in instructions(spirv) {
        let length = match opcode {
            OP_FUNCTION_CALL => lengths[&operands[2]],
            _ => 1,
        };
        match opcode {
            OP_ENTRY_POINT => entry = operands[1],
            OP_FUNCTION => function = operands[1],
            _ => {}
        }
        *lengths.entry(function).or_default() += length;
    }
    lengths[&entry]
}

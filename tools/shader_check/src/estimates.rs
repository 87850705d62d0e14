//! The float arithmetic that is meant to be outside the fence, and how to keep it out of the count.

use std::collections::HashMap;
use std::ffi::CStr;

use crate::Result;
use crate::spirv::{OP_FUNCTION, instructions};

/// However these are fused, no result changes.
const ESTIMATES: [&str; 10] = [
    // Corrected by their integer remainders.
    "tg_divide",
    "tg_sqrt",
    // Tests of boxes, which only have to be generous.
    "tg_enter_column",
    "tg_enter_resting",
    "tg_enter_casting",
    "tg_enter_searching",
    "tg_has_headroom",
    "tg_line_margin",
    "tg_reciprocal",
    "tg_rough_dot",
];

const FENCED: [&str; 6] = ["tg_add", "tg_sub", "tg_mul", "tg_add3", "tg_sub3", "tg_mul3"];

const OP_NAME: u32 = 5;
const OP_EXT_INST: u32 = 12;
const OP_DECORATE: u32 = 71;
const NO_CONTRACTION: u32 = 42;

/// The same SPIR-V, but the estimates may not be fused. So whatever still is has come through the fence.
///
/// # Errors
/// Some other function rounds a float.
pub fn forbid_fusing(spirv: &[u32]) -> Result<Vec<u32>> {
    let (mut names, mut function) = (HashMap::new(), 0);
    let (mut decorations, mut decorations_at) = (Vec::new(), None);
    for (at, opcode, operands) in instructions(spirv) {
        match opcode {
            OP_NAME => _ = names.insert(operands[0], text(&operands[1..])?),
            OP_DECORATE => _ = decorations_at.get_or_insert(at),
            OP_FUNCTION => function = operands[1],
            _ if rounds(opcode, operands) => {
                let name = names.get(&function).map_or("an entry point", String::as_str);
                if ESTIMATES.contains(&name) {
                    decorations.extend([3 << 16 | OP_DECORATE, operands[1], NO_CONTRACTION]);
                } else if !FENCED.contains(&name) {
                    return Err(format!("{name} has float arithmetic outside the fence").into());
                }
            }
            _ => {}
        }
    }
    let (before, after) = spirv.split_at(decorations_at.ok_or("the shader has no bindings")?);
    Ok([before, &decorations, after].concat())
}

fn rounds(opcode: u32, operands: &[u32]) -> bool {
    match opcode {
        // OpFAdd, OpFSub, OpFMul and OpFDiv; then from OpFRem through the matrix products to OpDot.
        129 | 131 | 133 | 136 | 140..=148 => true,
        // Of GLSL.std.450: from Fract to MatrixInverse; FMix; SmoothStep and Fma; from Length to Refract.
        OP_EXT_INST => matches!(operands[3], 10..=34 | 46 | 49 | 50 | 66..=72),
        _ => false,
    }
}

fn text(words: &[u32]) -> Result<String> {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(CStr::from_bytes_until_nul(&bytes)?.to_str()?.to_owned())
}

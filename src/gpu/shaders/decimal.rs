//! Rewrites hexadecimal floats as decimals. Our sources say `0x1p-21f`, which wesl 0.6 silently reads as 5e-26.

/// Each has all the digits of its exact value as an f64, so a compiler that rounds twice still gets it.
pub(crate) fn with_decimal_floats(text: &str) -> String {
    let mut pieces = text.split("0x");
    let mut rewritten = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        rewritten += &match leading_float(piece) {
            Some((value, rest)) => format!("{value:e}f{rest}"),
            None => format!("0x{piece}"),
        };
    }
    rewritten
}

/// The value of `1.8p-3f` at the start of some text, and what follows it.
fn leading_float(text: &str) -> Option<(f64, &str)> {
    let (significand, rest) = text.split_once('p')?;
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let digits = u32::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let (exponent, rest) = rest.split_once('f')?;
    Some((libm::scalbn(digits.into(), exponent.parse::<i32>().ok()? - 4 * fraction.len() as i32), rest))
}

#[test]
fn floats_keep_their_values_and_integers_their_digits() {
    assert_eq!(
        with_decimal_floats("f(0xffu, p, -0x1p-2f, 0x1.8p1f) * 0x1.fffffep127f"),
        "f(0xffu, p, -2.5e-1f, 3e0f) * 3.4028234663852886e38f"
    );
}

// The fence's zero. Each entry point copies it from its parameters before anything else.
var<private> zero: u32;

fn tg_zero() -> u32 {
    return zero;
}

//! Filters that are solved, not stepped. While a target moves steadily, one long step equals many short ones.

use std::f32::consts::TAU;
use std::ops::{Add, Mul};

/// How far a value trails its target, after that has moved by `shift` in `seconds`. It closes the gap by a factor of e
/// in every `smoothing` seconds.
pub fn trail(lag: f32, shift: f32, seconds: f32, smoothing: f32) -> f32 {
    if smoothing == 0.0 {
        return 0.0;
    }
    let time = f64::from(seconds) / f64::from(smoothing);
    let closed = -libm::expm1(-time);
    let share_of_shift = if time > 0.0 { closed / time } else { 1.0 };
    (f64::from(lag) * (1.0 - closed) + f64::from(shift) * share_of_shift) as f32
}

/// The shorter way round from one angle to another.
pub fn turn(from: f32, to: f32) -> f32 {
    libm::remainderf(libm::remainderf(to, TAU) - libm::remainderf(from, TAU), TAU)
}

/// A mass on a spring and a damper, whose other ends follow a target.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spring {
    pub target: f32,
    /// From the target to the mass.
    pub offset: f32,
    velocity: f32,
}

/// How any spring of one frequency and damping swings in a given time.
pub struct Swing {
    seconds: f64,
    /// From (offset, rate) before to (offset, rate) after.
    matrix: [[f64; 2]; 2],
}

impl Swing {
    pub fn new(hertz: f32, damping: f32, seconds: f32) -> Self {
        let [natural, damping, seconds] = [TAU * hertz, damping, seconds].map(f64::from);
        let (decay, damped) = (natural * damping, natural * libm::sqrt(1.0 - damping * damping));
        let ((sine, cosine), fade) = (libm::sincos(damped * seconds), libm::exp(-decay * seconds));
        let (sine, cosine) = (fade * if damped > 0.0 { sine / damped } else { seconds }, fade * cosine);
        let matrix = [[cosine + decay * sine, sine], [-natural * natural * sine, cosine - decay * sine]];
        Self { seconds, matrix }
    }
}

impl Spring {
    pub fn at_rest(target: f32) -> Self {
        Self { target, ..Self::default() }
    }

    /// Moves the target steadily. At `travel` from it the mass meets a stop, and moves with it.
    pub fn follow(self, target: f32, swing: &Swing, travel: f32) -> Self {
        if swing.seconds == 0.0 {
            return Self { target, ..self };
        }
        let drive = f64::from(target - self.target) / swing.seconds;
        let (offset, rate) = (f64::from(self.offset), f64::from(self.velocity) - drive);
        let [offset, rate] = swing.matrix.map(|[a, b]| a * offset + b * rate);
        let rate = if offset.abs() > travel.into() { 0.0 } else { rate };
        let velocity = ((drive + rate) as f32).clamp(f32::MIN, f32::MAX);
        Self { target, offset: (offset as f32).clamp(-travel, travel), velocity }
    }

    pub fn value(self) -> f32 {
        self.target + self.offset
    }
}

/// A value that trails its target on a critically damped spring. Its speed never jumps, even when the target does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Damped<T> {
    /// From the target to the value.
    pub offset: T,
    pub velocity: T,
}

/// How any [`Damped`] value settles in a given time.
#[derive(Clone, Copy)]
pub struct Settling {
    /// From (offset, velocity, the target's shift) to (offset, velocity).
    matrix: [[f32; 3]; 2],
}

impl Settling {
    /// A target that moves steadily is trailed by `smoothing` seconds.
    pub fn new(smoothing: f32, seconds: f32) -> Self {
        if smoothing < 1e-6 {
            return Self { matrix: [[0.0; 3]; 2] };
        } else if seconds == 0.0 {
            return Self { matrix: [[1.0, 0.0, -1.0], [0.0, 1.0, 0.0]] };
        }
        let (natural, seconds) = (2.0 / f64::from(smoothing), f64::from(seconds));
        let time = natural * seconds;
        let fade = libm::exp(-time);
        let closed = -libm::expm1(-time) - time * fade;
        let matrix = [
            [1.0 - closed, fade * seconds, -(2.0 * closed / time + fade)],
            [-fade * natural * time, fade * (1.0 - time), closed / seconds],
        ];
        Self { matrix: matrix.map(|row| row.map(|term| term as f32)) }
    }

    /// The share of a jump of the target that is made up in this time.
    pub fn closed(&self) -> f32 {
        1.0 - self.matrix[0][0]
    }
}

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> Damped<T> {
    /// Moves the target steadily by `shift`.
    pub fn follow(self, shift: T, settling: &Settling) -> Self {
        let [offset, velocity] =
            settling.matrix.map(|[a, b, c]| self.offset * a + self.velocity * b + shift * c);
        Self { offset, velocity }
    }
}

//! The box around the ground, as it is printed.

use trueground::Axes;
use trueground::internal::Number;

/// Its lowest and its highest corner in the user's axes.
pub fn corners(axes: Axes, [low, high]: [[f32; 3]; 2]) -> [[Number; 3]; 2] {
    let [near, far] = if axes.anchor().scale()[1] < 0.0 { [high[2], low[2]] } else { [low[2], high[2]] };
    [[low[0], low[1], near], [high[0], high[1], far]].map(|corner| Number::position(axes, corner))
}

//! Draws points into pixels, so that the page looks the same with a GPU and without.

pub const SIZE: [usize; 2] = [960, 480];

pub struct Picture {
    bounds: [[f32; 3]; 2],
    pixels: Vec<[u8; 4]>,
    nearness: Vec<f32>,
}

impl Picture {
    pub fn new(bounds: [[f32; 3]; 2]) -> Self {
        Self { bounds, pixels: vec![[0; 4]; SIZE[0] * SIZE[1]], nearness: vec![0.0; SIZE[0] * SIZE[1]] }
    }

    /// From above and aside, turned by `yaw`, and coloured by height.
    pub fn draw(&mut self, positions: &[[f32; 3]], yaw: f32) -> &[[u8; 4]] {
        self.pixels.fill([0; 4]);
        self.nearness.fill(f32::MIN);
        let ([low, high], (sine, cosine)) = (self.bounds, (0.6 + yaw).sin_cos());
        let scale = 0.68 * SIZE[0] as f32 / (high[0] - low[0]);
        for position in positions {
            let [x, y, z] = [0, 1, 2].map(|k| scale * (position[k] - low[k].midpoint(high[k])));
            let (across, nearness) = (cosine * x - sine * z, sine * x + cosine * z);
            let (column, row) =
                (SIZE[0] as f32 / 2.0 + across, SIZE[1] as f32 / 2.0 + 0.42 * nearness - 0.9 * y);
            if !(0.0..SIZE[0] as f32).contains(&column) || !(0.0..SIZE[1] as f32).contains(&row) {
                continue;
            }
            let pixel = row as usize * SIZE[0] + column as usize;
            if nearness > self.nearness[pixel] {
                (self.nearness[pixel], self.pixels[pixel]) =
                    (nearness, colour((position[1] - low[1]) / (high[1] - low[1])));
            }
        }
        &self.pixels
    }
}

/// With bands, which read as contour lines.
fn colour(share: f32) -> [u8; 4] {
    let light = 0.72 + 0.28 * (16.0 * share).fract();
    let [red, green, blue] = [30.0 + 300.0 * share * share, 100.0 + 170.0 * share, 210.0 - 60.0 * share]
        .map(|part| (part * light) as u8);
    [red, green, blue, 255]
}

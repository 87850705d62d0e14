//! The reference's own way through a world: halve its pieces, and then each piece.

use std::collections::HashMap;

use glam::{DMat3, DVec2, DVec3, Vec3};

use super::ROUNDING;
use super::atlas::{Atlas, Cells, Part, Path, halves};
use crate::ground::world::{Contents, Piece, Stance};
use crate::ground::{Heightfield, World, page};
use crate::query::Miss;

impl Atlas {
    /// It takes over the meshes that an older one has surveyed.
    pub fn of_world(contents: &Contents, old: Option<Self>) -> Self {
        let (mut old, mut atlas) = (old.map_or_else(HashMap::new, |old| old.meshes), Self::default());
        let mut boxes = Vec::new();
        for piece in contents.all_pieces() {
            let [low, high] = if piece.is_page() {
                contents.box_of(piece)
            } else {
                let part = &contents.parts[piece.slot()];
                let (form, [low, high]) = (&part.shape.form, part.shape.form.bounds.map(Vec3::from));
                let survey = || old.remove(&form.serial).unwrap_or_else(|| Self::of_mesh(form.mesh()));
                atlas.meshes.entry(form.serial).or_insert_with(survey);
                let [now, last] =
                    [false, true].map(|is_last| placed(part.stance_at(is_last), &Part::between(low, high)));
                [now.low.min(last.low), now.high.max(last.high)]
            };
            boxes.extend((low.y <= high.y).then_some((Part::between(low, high), piece.0)));
        }
        if !boxes.is_empty() {
            atlas.survey_pieces(1, &mut boxes);
        }
        atlas.order = boxes.into_iter().map(|(_, piece)| piece).collect();
        atlas
    }

    fn survey_pieces(&mut self, number: usize, boxes: &mut [(Part, u32)]) {
        let around =
            |[low, high]: [Vec3; 2], (part, _): &(Part, u32)| [low.min(part.low), high.max(part.high)];
        let [low, high] = boxes.iter().fold([Vec3::MAX, Vec3::MIN], around);
        self.record(number, Part::between(low, high));
        if boxes.len() > 1 {
            let (axis, middle) = ((high - low).max_position(), boxes.len() / 2);
            boxes.select_nth_unstable_by(middle, |a, b| a.0.low[axis].total_cmp(&b.0.low[axis]));
            let (earlier, later) = boxes.split_at_mut(middle);
            self.survey_pieces(2 * number, earlier);
            self.survey_pieces(2 * number + 1, later);
        }
    }

    pub(super) fn near_in_world(
        &self,
        world: &World,
        path: Path,
        (number, pieces): (usize, &[u32]),
        offer: &mut dyn FnMut(u32),
    ) {
        let contents = &world.contents;
        match *pieces {
            _ if pieces.is_empty() || !path.meets(&self.parts[number]) => {}
            [piece] if contents.layers_of(Piece(piece)) & world.layers == 0 => {}
            [piece] if Piece(piece).is_page() => {
                let page = &contents.pages[Piece(piece).slot()];
                let (axes, Part { low, high, .. }) =
                    (&contents.lattices[page.lattice].field.axes, self.parts[number]);
                let line = |k: usize, own: u32| axes[k].line_from_zero((page.corner[k] + own as i32) as f32);
                let meets = |[columns, rows]: &Cells| {
                    let near = Vec3::new(line(0, columns.start), low.y, line(1, rows.start));
                    path.meets(&Part::between(
                        near,
                        Vec3::new(line(0, columns.end), high.y, line(1, rows.end)),
                    ))
                };
                near_in_page([0..page::CELLS, 0..page::CELLS], &meets, &mut |own| offer(page.first + own));
            }
            [piece] => {
                let part = &contents.parts[Piece(piece).slot()];
                let (atlas, stance) = (&self.meshes[&part.shape.form.serial], part.stance_at(world.is_last));
                atlas.near_in_mesh(&|own| path.meets(&placed(stance, own)), (1, &atlas.order), &mut |own| {
                    offer(part.first + own)
                });
            }
            _ => {
                let (earlier, later) = pieces.split_at(pieces.len() / 2);
                self.near_in_world(world, path, (2 * number, earlier), offer);
                self.near_in_world(world, path, (2 * number + 1, later), offer);
            }
        }
    }
}

fn near_in_page(cells: Cells, meets: &dyn Fn(&Cells) -> bool, offer: &mut dyn FnMut(u32)) {
    if cells[0].len() * cells[1].len() > 1 {
        halves(cells).into_iter().filter(meets).for_each(|half| near_in_page(half, meets, offer));
    } else {
        (0..2).for_each(|half| offer(2 * (cells[1].start * page::CELLS + cells[0].start) + half));
    }
}

/// A box around a placed one, with room for the rounding of its vertices.
fn placed(stance: &Stance, part: &Part) -> Part {
    let column = |k: usize| Vec3::from(stance.rows.map(|row| row[k])).as_dvec3();
    let (matrix, [low, high]) =
        (DMat3::from_cols(column(0), column(1), column(2)), [part.low, part.high].map(Vec3::as_dvec3));
    let rounding = 8.0 * ROUNDING * (matrix.abs() * low.abs().max(high.abs()) + column(3).abs());
    let (middle, half): (DVec3, DVec3) =
        (matrix * low.midpoint(high) + column(3), matrix.abs() * (high - low) / 2.0 + rounding);
    Part::between((middle - half).as_vec3(), (middle + half).as_vec3())
}

/// Whether this can be why nothing in a world covers a point: a hole where a tile has a cell, and else outside.
pub(super) fn may_be_void(world: &World, point: DVec2, miss: Miss) -> bool {
    let is_tiled = |field: &Heightfield, slack: f64| {
        let cells = |k: usize| {
            let (axis, at) = (&field.axes[k], point[k]);
            let guess = ((at - f64::from(axis.origin)) / f64::from(axis.spacing)) as u32;
            let holds = move |&cell: &u32| {
                let [start, end] = [cell, cell + 1].map(|line| f64::from(axis.line(line)));
                (start - slack * (end - start)..=end).contains(&at)
            };
            (guess.saturating_sub(2)..guess.saturating_add(3).min(axis.cells)).filter(holds)
        };
        cells(1).any(|j| cells(0).any(|i| !field.is_absent([i, j])))
    };
    match miss {
        Miss::Hole => world.lattices().any(|field| is_tiled(field, 4.0 * ROUNDING)),
        _ => miss == Miss::Outside && !world.lattices().any(|field| is_tiled(field, 0.0)),
    }
}

//! Parts that come, go and move. A change that fails has changed nothing.

use std::sync::Arc;

use super::contents::{Contents, MAX_PARTS, PartId, Past, Piece, Placement};
use super::form::Dressed;
use super::lattice::Framing;
use super::tile::Tile;
use super::transform::{Stance, Transform};
use crate::base::{Count, Error, Result, serial};
use crate::ground::Anchor;

impl Contents {
    pub fn add(
        &mut self,
        shape: &Arc<Dressed>,
        transform: &Transform,
        name: &str,
        layers: u32,
    ) -> Result<PartId> {
        if self.parts.count() == MAX_PARTS {
            return Err(Error::too_large(format!("a world has at most {} parts", Count(MAX_PARTS))));
        }
        let (form, slot) = (&shape.form, self.parts.next());
        let placing = transform.resolved(form.anchor, self.anchor)?;
        let stance = placing.stance(self.anchor).checked(form.bounds)?;
        let mut laid = None;
        if form.field.is_some() && placing.is_unturned() {
            let lift = [stance.rows[1][1], stance.rows[1][3]];
            let tile = Tile { part: slot, form: Arc::clone(form), samples: Default::default(), lift };
            // A grid that is placed again and again, on other lines each time, is a prop.
            laid = self.lay(tile, layers, &placing, !self.grids.contains_key(&form.serial))?;
        }
        let (lattice, first) = match laid {
            Some([lattice, number]) => (Some(lattice as u8), number),
            None => (None, self.number(slot, shape)?),
        };
        if form.field.is_some() {
            *self.grids.entry(form.serial).or_default() += 1;
        }
        self.limits.count += usize::from(form.smooth().is_some());
        self.limits.allow_for(form, &stance);
        let (shape, name) = (Arc::clone(shape), (!name.is_empty()).then(|| Arc::new(name.into())));
        self.parts.insert(Placement {
            serial: serial(),
            shape,
            name,
            layers,
            stance,
            first,
            lattice,
            past: None,
        });
        Ok(self.id(slot))
    }

    fn number(&mut self, slot: u32, shape: &Dressed) -> Result<u32> {
        self.enrol(Piece::part(slot), shape.form.to_mesh()?.triangles().len())
    }

    pub fn remove(&mut self, id: PartId) -> bool {
        if self.part(id).is_none() {
            return false;
        }
        let Placement { shape, first, lattice, past, .. } = self.parts.remove(id.slot);
        match lattice {
            Some(lattice) => {
                self.lift(lattice.into(), first);
                self.touched.push(Piece::part(id.slot));
            }
            None => self.strike_off(first, shape.form.mesh().triangles().len()),
        }
        self.limits.count -= usize::from(shape.form.smooth().is_some());
        if self.limits.count == 0 {
            self.limits.tolerance = 0.0;
        }
        if past.is_some() {
            [&mut self.moving, &mut self.movers]
                .into_iter()
                .for_each(|list| list.retain(|&slot| slot != id.slot));
        }
        if let Some(count) = self.grids.remove(&shape.form.serial).filter(|&count| count > 1) {
            self.grids.insert(shape.form.serial, count - 1);
        }
        true
    }

    pub fn move_parts(&mut self, moves: &[(PartId, Transform)]) -> Result<()> {
        // Each is worked out again in each pass, so that nothing is allocated.
        let each = |own: &mut Self, act: fn(&mut Self, u32, Stance) -> Result<()>| {
            moves.iter().enumerate().try_for_each(|(index, (id, transform))| {
                let moved = own.stance_of(*id, transform).and_then(|stance| {
                    match stance == own.parts[id.slot].stance {
                        true => Ok(()),
                        false => act(own, id.slot, stance),
                    }
                });
                moved.map_err(|error| error.at(format_args!("move {index}")))
            })
        };
        each(self, |_, _, _| Ok(()))?;
        each(self, |own, slot, _| own.loosen(slot))?;
        each(self, |own, slot, stance| {
            own.put(slot, stance);
            Ok(())
        })
    }

    fn stance_of(&self, id: PartId, transform: &Transform) -> Result<Stance> {
        let form = &self
            .part(id)
            .ok_or_else(|| Error::input("its part is not in this world, or has been removed"))?
            .shape
            .form;
        transform.resolved(form.anchor, self.anchor)?.stance(self.anchor).checked(form.bounds)
    }

    /// Makes a tile the mesh of its triangles, where it lies.
    fn loosen(&mut self, slot: u32) -> Result<()> {
        let Placement { lattice: Some(lattice), first: number, ref shape, .. } = self.parts[slot] else {
            return Ok(());
        };
        let first = self.number(slot, &Arc::clone(shape))?;
        self.lift(lattice.into(), number);
        (self.parts[slot].lattice, self.parts[slot].first) = (None, first);
        Ok(())
    }

    fn put(&mut self, slot: u32, stance: Stance) {
        let part = &mut self.parts[slot];
        self.limits.allow_for(&part.shape.form, &stance);
        let before = std::mem::replace(&mut part.stance, stance);
        let past = part.past.get_or_insert_with(|| {
            self.movers.push(slot);
            Box::new(Past { first: before, last: None })
        });
        if self.frame_rate.is_some() && past.last.is_none() {
            self.moving.push(slot);
            past.last = Some(before);
        }
        // No motion turns a part into its mirror image.
        past.last = past.last.map(|last| if last.is_mirrored == stance.is_mirrored { last } else { stance });
        self.touched.push(Piece::part(slot));
    }

    pub fn begin_frame(&mut self, frame_rate: f32) {
        self.frame_rate = Some(frame_rate);
        for slot in self.moving.drain(..) {
            self.parts[slot].past.iter_mut().for_each(|past| past.last = None);
            self.touched.push(Piece::part(slot));
        }
    }

    /// This moves every piece, and lists none as touched.
    pub fn set_anchor(&mut self, anchor: Anchor) -> Result<()> {
        for (_, part) in self.parts.iter() {
            let checked = |is_last| part.stance_at(is_last).beside(anchor).checked(part.shape.form.bounds);
            checked(false)
                .and(checked(true))
                .map_err(|error| error.at(label(part.name.as_deref().map_or("", |name| name))))?;
        }
        let framings = self
            .lattices
            .iter()
            .map(|(_, lattice)| Framing::new(lattice.lines, lattice.window.clone(), anchor));
        let framings: Vec<_> = framings.collect::<Result<_>>()?;
        self.lattices.values_mut().zip(framings).for_each(|(lattice, framing)| lattice.reframe(framing));
        self.pages.values_mut().for_each(|page| *page = page.beside(&self.lattices[page.lattice]));
        for part in self.parts.values_mut() {
            part.stance = part.stance.beside(anchor);
            part.past.iter_mut().for_each(|past| past.last = past.last.map(|last| last.beside(anchor)));
        }
        self.anchor = anchor;
        Ok(())
    }
}

/// A part, as messages have it.
pub(crate) fn label(name: &str) -> String {
    if name.is_empty() { "a part".into() } else { format!("part {name:?}") }
}

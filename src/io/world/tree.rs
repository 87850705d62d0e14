//! Reads world files and what they include, each once, and then lists every placement.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::manifest::{Entry, Keys, Manifest, at_part, checked_name};
use super::mosaic::{Mosaic, Tile, with_sidecar_under};
use super::nesting::{Identity, Nesting, check_parts, folder_of};
use super::place::Place;
use super::window::Window;
use super::{Kind, folder, vrt};
use crate::base::{Error, ErrorKind, Result};
use crate::io::heightmap::ground::read_turned;
use crate::io::heightmap::outline::Outline;
use crate::io::heightmap::placement::Placement;
use crate::io::heightmap::system::Agreement;
use crate::io::mesh::parse_smoothed;
use crate::io::{HeightmapOptions, MeshOptions, file, is_mesh};
use crate::query::Up;
use crate::world::Shape;

#[derive(Clone)]
pub enum Content {
    Tiles(Arc<Mosaic>),
    Shape(Shape),
}

/// One placement of a mesh or of a mosaic.
pub struct Placed {
    pub content: Content,
    pub place: Place,
    pub layers: Option<u32>,
    pub name: String,
    /// Whether each tile's own name follows.
    pub names_tiles: bool,
}

/// Everything in a folder, a VRT or a world file, and which way is up there.
pub fn read(path: &Path, options: &HeightmapOptions) -> Result<(Vec<Placed>, Up)> {
    let (mut options, mut z_up) = (options.clone(), options.z_up);
    if Kind::of(path) == Some(Kind::Manifest) {
        check_for_world_file(&options).map_err(|error| error.at(path.display()))?;
        options.z_up = None;
    }
    let mut reader =
        Reader { options, known: HashMap::new(), nesting: Nesting::default(), system: Agreement::default() };
    let root = reader.node(path, &Keys::default(), z_up)?;
    if let Body::World { z_up: own, .. } = root.body {
        z_up = Some(own);
    }
    let mut all = Vec::new();
    root.list(&Placing::default(), &mut all).map_err(|error| error.at(path.display()))?;
    Ok((all, if z_up.unwrap_or(root.is_georeferenced) { Up::Z } else { Up::Y }))
}

fn check_for_world_file(options: &HeightmapOptions) -> Result<()> {
    let moving = [
        ("spacing", options.spacing.is_some()),
        ("origin", options.origin.is_some()),
        ("height_scale", options.height_scale.is_some()),
        ("height_offset", options.height_offset.is_some()),
        ("transpose", options.transpose),
        ("flip_x", options.flip[0]),
        ("flip_z", options.flip[1]),
    ];
    let Some((name, _)) = moving.into_iter().find(|&(_, is_given)| is_given) else { return Ok(()) };
    let error = Error::new(
        ErrorKind::Options,
        "this is a world file, which places each part itself, so it takes no ",
    );
    Err(error.option(name))
}

/// What a file holds.
struct Node {
    body: Body,
    /// With every tile and every placement.
    parts: usize,
    depth: usize,
    is_georeferenced: bool,
    in_degrees: bool,
}

enum Body {
    /// With whether it is a single file, whose name is all that it needs.
    Contents(Vec<Content>, bool),
    World {
        z_up: bool,
        parts: Vec<(Entry, Rc<Node>)>,
    },
}

/// What the world files round a node say of it.
#[derive(Default)]
struct Placing<'a> {
    place: Place,
    layers: Option<u32>,
    /// The names of those that have one, each with a slash after it.
    prefix: String,
    entry: Option<&'a Entry>,
}

impl Node {
    fn of_mosaics(mosaics: Vec<Mosaic>, is_single: bool, keys: &Keys) -> Self {
        // A part's own `up` only turns it upright.
        let is_on_map = |mosaic: &Mosaic| match keys.sidecar.z_up {
            Some(z_up) => z_up && mosaic.anchor.is_north_up(),
            None => mosaic.axes().up() == Up::Z,
        };
        Self {
            parts: mosaics.iter().map(|mosaic| mosaic.tiles.len()).sum(),
            depth: 0,
            is_georeferenced: mosaics.iter().any(is_on_map),
            in_degrees: mosaics.iter().any(|mosaic| mosaic.anchor.is_geographic()),
            body: Body::Contents(
                mosaics.into_iter().map(|mosaic| Content::Tiles(mosaic.into())).collect(),
                is_single,
            ),
        }
    }

    fn of_shape(shape: Shape, is_georeferenced: bool) -> Self {
        let in_degrees = shape.dressed.form.anchor.is_geographic();
        Self {
            body: Body::Contents(vec![Content::Shape(shape)], true),
            parts: 1,
            depth: 0,
            is_georeferenced,
            in_degrees,
        }
    }

    fn list(&self, outer: &Placing, all: &mut Vec<Placed>) -> Result<()> {
        let (Placing { place, layers, prefix, .. }, given) =
            (outer, outer.entry.and_then(|entry| entry.name.as_deref()));
        match &self.body {
            Body::Contents(contents, is_single) => {
                let (file, names_tiles) =
                    (outer.entry.map_or("", |entry| &entry.file), given.is_none() && !is_single);
                let name = match given {
                    None if names_tiles && !file.is_empty() => {
                        format!("{prefix}{}/", file.trim_end_matches('/'))
                    }
                    _ => format!("{prefix}{}", given.unwrap_or(file)),
                };
                let name = checked_name(name)?;
                let placed = |content| Placed {
                    content,
                    place: *place,
                    layers: *layers,
                    name: name.clone(),
                    names_tiles,
                };
                all.extend(contents.iter().cloned().map(placed));
                Ok(())
            }
            Body::World { parts, .. } => {
                let prefix = checked_name(given.map_or(prefix.clone(), |name| format!("{prefix}{name}/")))?;
                parts.iter().enumerate().try_for_each(|(number, (entry, node))| {
                    let listed = entry.place.within(place).and_then(|place| {
                        let (layers, prefix) = (entry.layers.or(*layers), prefix.clone());
                        node.list(&Placing { place, layers, prefix, entry: Some(entry) }, all)
                    });
                    listed.map_err(|error| error.at(format_args!("parts[{number}], {}", entry.file)))
                })
            }
        }
    }
}

struct Reader {
    options: HeightmapOptions,
    known: HashMap<(Identity, String), Rc<Node>>,
    nesting: Nesting,
    system: Agreement,
}

impl Reader {
    fn node(&mut self, path: &Path, keys: &Keys, z_up: Option<bool>) -> Result<Rc<Node>> {
        let here = |error: Error| error.at(path.display());
        let (kind, key) = (Kind::of(path), (Identity::of(path)?, keys.text()));
        if let Some(node) = self.known.get(&key) {
            return self.nesting.check_room(node.depth).map(|()| Rc::clone(node)).map_err(here);
        } else if kind != Some(Kind::Folder) {
            file::check_regular(path)?;
        }
        let mut options = self.options.clone();
        options.encoding = options.encoding.or(keys.encoding);
        options.sidecar = Some(keys.sidecar.over(options.sidecar.unwrap_or_default()));
        let is_raw = options.sample_type.or(keys.sidecar.sample_type).is_some();
        let node = match kind {
            Some(Kind::Manifest) => {
                keys.check_for_world().and_then(|()| self.nesting.enter(&key.0)).map_err(here)?;
                let world = self.world(path, z_up).map_err(here)?;
                self.nesting.leave();
                world
            }
            None if is_mesh(
                &if is_raw { Vec::new() } else { file::start(path, 1 << 12).map_err(here)? },
                path,
            ) =>
            {
                keys.check_for_mesh().map_err(here)?;
                mesh(path, keys, options.on_warning)?
            }
            _ => {
                keys.check_for_heightmap().map_err(here)?;
                let mosaics = match kind {
                    Some(Kind::Folder) => folder::read(path, &options, &mut self.system)?,
                    Some(_) => vec![vrt::read(path, &options, &mut self.system)?],
                    None => self.heightmap(path, &options)?.into_iter().collect(),
                };
                if mosaics.is_empty() {
                    rotated(path, &options)?
                } else {
                    Node::of_mosaics(mosaics, kind.is_none(), keys)
                }
            }
        };
        check_parts(node.parts).map_err(here)?;
        Ok(Rc::clone(self.known.entry(key).or_insert(node.into())))
    }

    fn world(&mut self, path: &Path, z_up: Option<bool>) -> Result<Node> {
        let (manifest, mut parts, mut count) = (Manifest::read(path)?, Vec::new(), 0);
        for (number, entry) in manifest.parts.into_iter().enumerate() {
            let node =
                self.node(&folder_of(path).join(&entry.file), &entry.keys, None).map_err(at_part(number))?;
            count += node.parts;
            check_parts(count)?;
            parts.push((entry, node));
        }
        let any = |has: fn(&Node) -> bool| parts.iter().any(|(_, node)| has(node));
        let (is_georeferenced, in_degrees) = (any(|node| node.is_georeferenced), any(|node| node.in_degrees));
        let z_up = z_up.or(manifest.z_up).unwrap_or(is_georeferenced || in_degrees);
        if in_degrees && !z_up {
            return Err(Error::input("it has a part in longitude and latitude, so its up must be z"));
        }
        for (number, (Entry { place, .. }, node)) in parts.iter_mut().enumerate() {
            *place = if z_up { place.turned_upright() } else { *place };
            *place = if in_degrees { place.in_degrees() } else { *place };
            if node.in_degrees && !(place.is_unturned() && [place.scale.x, place.scale.z] == [1.0; 2]) {
                let why = "it is in longitude and latitude, so it cannot be turned, or scaled but in height";
                return Err(at_part(number)(Error::input(why)));
            }
        }
        let depth = 1 + parts.iter().map(|(_, node)| node.depth).max().unwrap_or(0);
        Ok(Node { body: Body::World { z_up, parts }, parts: count, depth, is_georeferenced, in_degrees })
    }

    /// `None` if it is rotated.
    fn heightmap(&mut self, path: &Path, options: &HeightmapOptions) -> Result<Option<Mosaic>> {
        let own = with_sidecar_under(options, path)?;
        let Outline { placement, system, .. } = Outline::read(path, &own)?;
        crate::ground::Heightfield::sample_count(placement.size.map(u64::from))
            .map_err(|error| error.at(path.display()))?;
        self.system.add(&Agreement::of(system.of_ground_at(placement.anchor), path))?;
        let tile = Tile::new(path, "", Window::new([0; 2], placement.size.map(i64::from)));
        let z_up = own.over_engine_and_sidecar(&file::plain_name(path)).z_up;
        // Its reader puts the north-west sample first.
        let upright = Placement { reversed: [false; 2], ..placement };
        Ok(placement.rotated.is_none().then(|| Mosaic::new(upright, vec![tile], z_up, options)))
    }
}

fn mesh(path: &Path, Keys { sidecar, subdivide, .. }: &Keys, on_warning: Option<fn(Error)>) -> Result<Node> {
    let mut options = MeshOptions::default();
    (options.height_scale, options.height_offset) = (sidecar.height_scale, sidecar.height_offset);
    (options.z_up, options.on_warning) = (sidecar.z_up == Some(true), on_warning);
    Ok(Node::of_shape(parse_smoothed(&file::read(path)?, path, &options, *subdivide)?, false))
}

fn rotated(path: &Path, options: &HeightmapOptions) -> Result<Node> {
    let mesh = read_turned(&file::read(path)?, path, &with_sidecar_under(options, path)?)?;
    Ok(Node::of_shape(Shape::new(mesh)?, true))
}

//! Wavefront OBJ, with OpenSubdiv's tags.

mod names;
mod statements;
mod tags;

use self::names::Names;
use self::tags::Tag;
use super::MeshOptions;
use super::polygons::{Named, Polygons, Purpose, coordinate};
use crate::base::{Count, Error, Result};
use crate::ground::cage::Cage;
use crate::io::text::{Lines, at_line, filled_lines, is_number, quoted, words};

/// Whether only comments and OBJ's statements come before a vertex.
pub fn is_one(bytes: &[u8]) -> bool {
    let first_word = |line: &Vec<u8>| words(line).next().unwrap_or_default().to_ascii_lowercase();
    let is_preamble = |line: &Vec<u8>| {
        matches!(first_word(line)[..], [b'#', ..] | [b'o' | b'g' | b's'])
            || [&b"mtllib"[..], b"usemtl", b"vn", b"vt"].contains(&&first_word(line)[..])
    };
    filled_lines(bytes).find(|line| !is_preamble(line)).is_some_and(|line| {
        first_word(&line) == b"v" && words(&line).skip(1).take(2).filter(|word| is_number(word)).count() == 2
    })
}

pub fn read(bytes: &[u8]) -> Result<Polygons> {
    Ok(Obj::parse(bytes, Purpose::Ground)?.polygons)
}

/// Nothing is welded: the file's indices say what is joined, and its tags count by them.
pub fn read_cage(bytes: &[u8], options: &MeshOptions) -> Result<Named<Cage>> {
    Obj::parse(bytes, Purpose::Cage)?.into_cage(options)
}

#[derive(Default)]
struct Obj {
    is_cage: bool,
    polygons: Polygons,
    uvs: Vec<[f32; 2]>,
    /// Each corner's UV, counted from 0.
    uv_corners: Vec<Option<u32>>,
    face_lines: Vec<u64>,
    /// Each with its line.
    tags: Vec<(u64, Tag)>,
    unread_tag: Option<(u64, String)>,
    names: Names,
    /// Whether the next face has the name of the last.
    is_in_run: bool,
}

impl Obj {
    fn parse(bytes: &[u8], purpose: Purpose) -> Result<Self> {
        let mut obj = Self { is_cage: purpose == Purpose::Cage, ..Self::default() };
        let (mut lines, mut statement, mut written) = (Lines::new(bytes)?, Vec::new(), Vec::new());
        while statements::next(&mut lines, &mut statement, &mut written)? {
            let words: Vec<_> = words(&statement).collect();
            obj.statement(&words, &written, lines.number).map_err(at_line(lines.number))?;
        }
        if obj.face_lines.is_empty() {
            return Err(Error::input("it has no `f` lines, so it is not a mesh in OBJ format"));
        }
        obj.check_indices(
            |corner| Some(obj.polygons.corners[corner]),
            obj.polygons.positions.len(),
            "vertex",
        )?;
        Ok(obj)
    }

    fn statement(&mut self, words: &[&[u8]], written: &[u8], line: u64) -> Result<()> {
        let problem = |message: String| Err(Error::input(message));
        match *words {
            [b"v", x, y, z, ref more @ ..] => {
                // A weight or a colour may follow, but a word is the next statement, whose line break is lost.
                if let Some(word) = more.iter().find(|word| matches!(word[..], [b'v' | b'f'] | [b'v', _])) {
                    return problem(format!("{} must start a line of its own", quoted(word)));
                }
                self.polygons.positions.push([coordinate(x)?, coordinate(y)?, coordinate(z)?]);
            }
            [b"vt" | b"t", ..] if !self.is_cage => {}
            [b"vt", u] => self.uvs.push([coordinate(u)? as f32, 0.0]),
            [b"vt", u, v, ..] => self.uvs.push([coordinate(u)? as f32, coordinate(v)? as f32]),
            [b"v" | b"vt", ..] => return problem("the vertex has too few coordinates".into()),
            [b"f" | b"fo", ref corners @ ..] => self.face(corners, line)?,
            [b"t", name, ref rest @ ..] => match tags::parse(name, rest)? {
                Some(tags) => self.tags.extend(tags.into_iter().map(|tag| (line, tag))),
                None => _ = self.unread_tag.get_or_insert_with(|| (line, quoted(name))),
            },
            [keyword @ (b"g" | b"usemtl" | b"o"), ..] => {
                self.names.set(keyword, written);
                self.is_in_run = false;
            }
            [b"surf" | b"bsp" | b"bzp" | b"cdp", ..] => {
                return problem("free-form surfaces are not supported; export them as polygons".into());
            }
            [b"call", ..] => return problem("`call` is not supported; export the model as one file".into()),
            // Such as `v1 2 3`, or the rest of a line that a mail program has wrapped.
            [word, ..] if !is_keyword(word) => {
                return problem(format!("{} is not a statement of OBJ", quoted(word)));
            }
            // Normals, lines and programs' own additions do not shape the surface.
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, corners: &[&[u8]], line: u64) -> Result<()> {
        if corners.len() < 3 {
            return Err(Error::input(format!(
                "the face has {} vertices; it needs at least 3",
                corners.len()
            )));
        }
        for corner in corners {
            let mut parts = corner.split(|&byte| byte == b'/');
            let vertex = index(parts.next().unwrap_or_default(), self.polygons.positions.len())?;
            self.polygons.corners.push(vertex);
            if self.is_cage {
                let uv = parts.next().filter(|part| !part.is_empty());
                self.uv_corners.push(uv.map(|part| index(part, self.uvs.len())).transpose()?);
            }
        }
        if !std::mem::replace(&mut self.is_in_run, true) {
            let id = self.polygons.labels.id(self.names.current());
            self.polygons.labels.start_run(self.face_lines.len(), id);
        }
        self.polygons.end_face();
        self.face_lines.push(line);
        Ok(())
    }

    /// A face may come before its vertices, so this waits for the end of the file.
    fn check_indices(&self, index_at: impl Fn(usize) -> Option<u32>, count: usize, kind: &str) -> Result<()> {
        for (face, &line) in self.polygons.faces().zip(&self.face_lines) {
            if let Some(index) = face.filter_map(&index_at).find(|&index| index as usize >= count) {
                let message = format!(
                    "the face uses {kind} {}, but the file has {}",
                    u64::from(index) + 1,
                    Count(count)
                );
                return Err(at_line(line)(Error::input(message)));
            }
        }
        Ok(())
    }

    fn into_cage(mut self, options: &MeshOptions) -> Result<Named<Cage>> {
        self.check_indices(|corner| self.uv_corners[corner], self.uvs.len(), "vt")?;
        let uvs = self.uv_corners.iter().any(Option::is_some).then(|| {
            // Exporters leave out the UVs of objects that have none. Those get (0, 0), as an island of their own.
            let unmapped = self.uvs.len() as u32;
            self.uvs.push([0.0; 2]);
            (self.uvs, self.uv_corners.iter().map(|uv| uv.unwrap_or(unmapped)).collect())
        });
        let (cage, materials) = self.polygons.into_cage(uvs, options)?;
        if let Some((line, name)) = self.unread_tag {
            options.notes.warn(at_line(line)(Error::input(format!(
                "the tag {name} is passed over, as OpenSubdiv 3 does"
            ))));
        }
        Ok((tags::apply(cage, self.tags)?, materials))
    }
}

fn is_keyword(word: &[u8]) -> bool {
    word == b"curv2" || word.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'_')
}

fn integer<T: std::str::FromStr>(word: &[u8]) -> Result<T> {
    let value = str::from_utf8(word).ok().and_then(|text| text.parse().ok());
    value.ok_or_else(|| Error::input(format!("{} is not an index", quoted(word))))
}

/// Indices count from 1, or back from the last of the `so_far`.
fn index(word: &[u8], so_far: usize) -> Result<u32> {
    let written: i64 = integer(word)?;
    let index = u32::try_from(if written < 0 { so_far as i64 + written } else { written - 1 });
    index.map_err(|_| {
        Error::input(format!(
            "index {written} is out of range; there are {} so far, counted from 1",
            Count(so_far)
        ))
    })
}

//! XML as GDAL reads it: names in any case, and numbers with spaces round them.

use roxmltree::{Document, Node};

use crate::base::{Error, Result};
use crate::io::file;
use crate::io::text::quoted;

/// The parser recurses, and our files are about six elements deep.
const MAX_DEPTH: usize = 64;

pub fn decoded(bytes: &[u8]) -> String {
    let bytes = file::unmarked(bytes);
    // Older programs declare Latin-1.
    str::from_utf8(&bytes).map_or_else(|_| encoding_rs::WINDOWS_1252.decode(&bytes).0.into(), String::from)
}

pub fn parse(text: &str) -> Result<Document<'_>> {
    check_depth(text)?;
    Document::parse(text).map_err(|why| Error::because("it is not XML", why))
}

fn check_depth(text: &str) -> Result<()> {
    let (mut rest, mut depth) = (text, 0usize);
    while let Some((_, tag)) = rest.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
            .into_iter()
            .find(|(start, _)| tag.starts_with(start));
        if let Some((start, end)) = skipped {
            rest = tag[start.len()..].split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        let mut quote = None;
        let is_end = |c: char| {
            quote =
                if quote == Some(c) { None } else { quote.or(Some(c).filter(|c| matches!(c, '"' | '\''))) };
            c == '>' && quote.is_none()
        };
        let inside;
        (inside, rest) = tag.split_at(tag.find(is_end).unwrap_or(tag.len()));
        depth = if inside.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!inside.ends_with('/'))
        };
        if depth > MAX_DEPTH {
            return Err(Error::too_large(format!("its elements are nested over {MAX_DEPTH} deep")));
        }
    }
    Ok(())
}

pub fn is(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

pub fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|&child| is(child, name))
}

/// Of an attribute or of a child, which GDAL does not tell apart.
pub fn text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let attribute = node.attributes().find(|attribute| attribute.name().eq_ignore_ascii_case(name));
    attribute.map(|attribute| attribute.value()).or_else(|| child(node, name)?.text()).map(str::trim)
}

pub fn number(node: Node, name: &str) -> Result<Option<f64>> {
    let wrong =
        |text: &str| Error::input(format!("{name} is {}, which is no number", quoted(text.as_bytes())));
    text(node, name).map(|text| text.parse().map_err(|_| wrong(text))).transpose()
}

pub fn is_true(node: Node, name: &str) -> bool {
    text(node, name)
        .is_some_and(|text| !["0", "false", "no", "off"].iter().any(|no| text.eq_ignore_ascii_case(no)))
}

pub fn at_line_of(node: Node) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("line {}", node.document().text_pos_at(node.range().start).row))
}

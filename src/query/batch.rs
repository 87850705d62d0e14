//! The one description of a batch, which the CPU, the GPU and verification all read.

use std::ops::Range;

use crate::query::{Column, Question};

/// A question, with its items and room for their answers.
pub(crate) struct Query<'a> {
    pub question: Question,
    /// As [`Question::roles`] lists them. Those that are used have one length.
    pub columns: [Column<'a>; 3],
    len: usize,
}

impl<'a> Query<'a> {
    pub fn new(question: Question, columns: [Column<'a>; 3]) -> Self {
        let len = columns[0].len().unwrap_or(0);
        assert!(columns.iter().flat_map(Column::len).all(|own| own == len));
        Self { question, columns, len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Where a drop starts. A point has no height, and reads as 0.
    pub fn position(&self, index: usize) -> [f32; 3] {
        match self.columns[0].get(index, [0.0; 3]) {
            [x, z, _] if self.columns[0].words() == 2 => [x, 0.0, z],
            position => position,
        }
    }

    pub fn is_packed(&self) -> bool {
        self.columns.iter().all(Column::is_packed)
    }

    /// Whether the answers replace what was asked, so that it cannot be asked twice.
    pub fn moves_items(&self) -> bool {
        self.question.is_in_place() || self.columns.iter().any(Column::moves_items)
    }

    pub fn part(&mut self, items: Range<usize>) -> Query<'_> {
        let columns = self.columns.each_mut().map(|column| column.part(items.clone()));
        Query { question: self.question, columns, len: items.len() }
    }

    pub fn split_at(self, middle: usize) -> (Self, Self) {
        let (question, [[a, d], [b, e], [c, f]]) =
            (self.question, self.columns.map(|column| column.split_at(middle)));
        (
            Self { question, columns: [a, b, c], len: middle },
            Self { question, columns: [d, e, f], len: self.len - middle },
        )
    }

    /// The same question on a packed copy of the first `len` items, so that the caller's memory stays as it is.
    pub fn copied<'b>(&self, len: usize, copies: &'b mut Copies) -> Query<'b>
    where
        'a: 'b,
    {
        let (roles, mut copies) = (self.question.roles(), copies.0.iter_mut());
        let columns = std::array::from_fn(|k| {
            let (column, copy) = (&self.columns[k], copies.next().expect("there is one for each column"));
            if let Some([shared, _]) = column.shared().map(|shared| shared.split_at(len)) {
                return shared;
            }
            copy.resize(len * column.words(), 0);
            if roles[k].is_read {
                column.pack(0..len, copy, column.words());
            }
            Column::of_words(column.words(), copy)
        });
        Query { question: self.question, columns, len }
    }

    /// Takes the answers of a whole [copy](Self::copied).
    pub fn take_answers(&mut self, copies: &Copies) {
        for ((column, copy), role) in self.columns.iter_mut().zip(&copies.0).zip(self.question.roles()) {
            if role.is_written {
                column.unpack(0..self.len, copy, role.words);
            }
        }
    }
}

/// The memory of a [copied](Query::copied) query.
#[derive(Default)]
pub(crate) struct Copies([Vec<u32>; 3]);

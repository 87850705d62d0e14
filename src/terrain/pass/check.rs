//! Verification of a query that was recorded into the caller's encoder.

use std::ops::Range;

use super::query::QueryPass;
use super::snapshot::Copies;
use crate::base::{Error, Result, finish};
use crate::gpu::{Amount, Command, Field, Part, status_word};
use crate::query::{Column, Height, Mismatch, Miss, Query, Question, Report, Turn};
use crate::reference::Deviation;
use crate::terrain::Terrain;
use crate::terrain::verify::Verify;

/// The records of each column, in the local frame.
type Columns = [Vec<u32>; 3];

impl QueryPass {
    pub fn record_checked(
        &mut self,
        terrain: &Terrain,
        amount: &Amount,
        commands: &mut Vec<Command>,
    ) -> Result<Copies> {
        let (gpu, spans) = (self.gpu.clone(), Spans::of(&self.wiring.parts));
        let copy = |commands: &mut _| {
            spans.0.iter().map(|span| span.download(&gpu, commands)).collect::<Result<Vec<_>>>()
        };
        let mut flights = copy(commands)?;
        let (count, stored) = match amount {
            Amount::Known(count) => (*count, None),
            Amount::Stored(count) => (self.wiring.len(), Some(count.download(&gpu, commands)?)),
        };
        self.record(terrain, amount, commands)?;
        flights.extend(copy(commands)?.into_iter().chain(stored));
        Ok(Copies { flights, count, revision: terrain.revision })
    }

    pub fn check(&self, terrain: &Terrain, copies: Copies) -> Result<Report> {
        if copies.revision != terrain.revision {
            return Err(Error::input(
                "the ground has changed since the recording; check it before the next edit",
            ));
        }
        let (parts, question) = (&self.wiring.parts, self.wiring.question);
        let (spans, count) = (Spans::of(parts), copies.count);
        let mut words = copies.words(spans.0.iter().chain(&spans.0))?;
        let (expected, rest) = words.split_at_mut(spans.0.len());
        let (found, stored) = rest.split_at(spans.0.len());
        let count = stored.first().map_or(count, |stored| stored[0].min(count)) as usize;

        let (roles, mut columns) =
            (question.roles(), question.roles().map(|role| vec![0; role.words * count]));
        let in_column = |part: &Part, index: usize| {
            let start = index * roles[part.column].words + part.at;
            start..start + part.words()
        };
        for (part, index) in parts.iter().flat_map(|part| (0..count).map(move |index| (part, index))) {
            let (span, words) = spans.find(part, index);
            columns[part.column][in_column(part, index)].copy_from_slice(&expected[span][words]);
        }
        self.turn(&mut columns, Turn::inward, |column| roles[column].is_read);
        let unfinished = self.unfinished(terrain, columns.clone())?;
        let judged = self.on_cpu(terrain, &mut columns)?;
        self.turn(&mut columns, Turn::outward, |column| roles[column].is_written);
        let written = || parts.iter().filter(|part| part.is_written);
        for (part, index) in written().flat_map(|part| (0..count).map(move |index| (part, index))) {
            let (span, words) = spans.find(part, index);
            expected[span][words].copy_from_slice(&columns[part.column][in_column(part, index)]);
        }

        let mut report = Report { processor: self.gpu.processor(), checked: 0, ..judged };
        for index in 0..self.wiring.len() as usize {
            // With the bytes up to the next item's, which must be as they were.
            let pairs = written().map(|part| {
                let (span, own) = spans.find(part, index);
                let words = own.start..found[span].len().min(own.start + part.field.stride as usize / 4);
                (part.field.name, &found[span][words.clone()], &expected[span][words])
            });
            let difference = pairs.into_iter().find(|(_, found, expected)| found != expected);
            if difference.is_none()
                || !self.is_excused(index, &unfinished, |part| {
                    let (span, words) = spans.find(part, index);
                    &found[span][words]
                })
            {
                report.count(difference.is_none().then(Deviation::default), || {
                    let (name, found, expected) = difference.unwrap_or_default();
                    Mismatch {
                        index: index as u64,
                        query: format!("the words from its {name} on"),
                        found: format!("{found:08x?}"),
                        expected: format!("the CPU has {expected:08x?}"),
                    }
                });
            }
        }
        report.into_result()
    }

    fn turn(&self, columns: &mut Columns, turn: fn(Turn, &mut [u32]), is_turned: impl Fn(usize) -> bool) {
        for (column, records) in columns.iter_mut().enumerate().filter(|(column, _)| is_turned(*column)) {
            self.wiring.question.turn(column, records, |vector| turn(self.wiring.turn, vector));
        }
    }

    /// Does to the columns what the shader should have done.
    fn on_cpu(&self, terrain: &Terrain, columns: &mut Columns) -> Result<Report> {
        let heights = self.wiring.clamp.map(|rule| (rule, columns[1].clone()));
        let report = terrain.answer_on(None, Verify::Full, query(self.wiring.question, columns))?;
        if let Some((rule, heights)) = heights {
            for (word, y) in columns[1].iter_mut().zip(heights) {
                *word = rule.moved(f32::from_bits(y), Height::from_bits(*word)).to_bits();
            }
        }
        Ok(report)
    }

    /// A line of sight that is unfinished reads as blocked, so the shader is asked again in a way that tells.
    fn unfinished(&self, terrain: &Terrain, mut columns: Columns) -> Result<Vec<usize>> {
        let question @ Question::Cast { has_details: false, .. } = self.wiring.question else {
            return Ok(Vec::new());
        };
        let task = terrain.task(&self.gpu, question)?;
        Ok(finish(task.answer(&self.gpu, terrain.backend().cpu, &mut query(question, &mut columns)))?
            .unfinished)
    }

    /// Whether an item's answer says, in the way of its question, that its search was too long.
    fn is_excused<'a>(&self, index: usize, unfinished: &[usize], found: impl Fn(&Part) -> &'a [u32]) -> bool {
        let (column, at) = status_word(self.wiring.question);
        let has_status =
            |part: &&Part| part.column == column && (part.at..part.at + part.words()).contains(&at);
        let status = self.wiring.parts.iter().find(has_status).map(|part| found(part)[at - part.at]);
        match self.wiring.question {
            Question::Cast { has_details: false, .. } => {
                status == Some(0) && unfinished.binary_search(&index).is_ok()
            }
            _ => status == Some(Miss::Unfinished.bits()) && self.wiring.clamp.is_none(),
        }
    }
}

fn query(question: Question, columns: &mut Columns) -> Query<'_> {
    let mut words = question.roles().into_iter().map(|role| role.words);
    Query::new(
        question,
        columns.each_mut().map(|records| Column::of_words(words.next().unwrap_or(0), records)),
    )
}

/// Runs of words that hold all of some parts, and do not overlap.
struct Spans(Vec<Field>);

impl Spans {
    fn of(parts: &[Part]) -> Self {
        let mut spans = Vec::<Field>::new();
        let mut fields: Vec<_> = parts.iter().map(|part| &part.field).collect();
        fields.sort_by_key(|field| field.offset);
        for field in fields {
            let Range { start, end } = field.slice().bytes;
            match spans
                .iter_mut()
                .find(|span| span.buffer == field.buffer && start < span.offset + span.width)
            {
                Some(span) => span.width = span.width.max(end - span.offset),
                None => spans.push(Field { width: end - start, len: 1, ..field.clone() }),
            }
        }
        Self(spans)
    }

    /// The span that holds one item's part, and its words there.
    fn find(&self, part: &Part, index: usize) -> (usize, Range<usize>) {
        let field = &part.field;
        let span = self.0.iter().rposition(|span| span.buffer == field.buffer && span.offset <= field.offset);
        let span = span.expect("every part lies in a span");
        let start = ((field.offset + index as u64 * field.stride - self.0[span].offset) / 4) as usize;
        (span, start..start + part.words())
    }
}

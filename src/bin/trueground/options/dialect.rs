//! What a text file cannot always say about itself. A grid and a table in one command may differ, so each has its flags.

use trueground::io::Dialect;

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Text table")]
pub struct DialectArgs {
    /// Between its cells: one character, `tab` or `space` [default: detected]
    #[arg(long, value_name = "C", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// Its decimal mark [default: detected]
    #[arg(long, value_name = "MARK", ignore_case = true)]
    decimal: Option<Decimal>,
    /// Pass over this many lines at its top
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
}

#[derive(Clone, clap::Args)]
pub struct GridDialectArgs {
    /// Between the cells of a .csv terrain: one character, `tab` or `space` [default: detected]
    #[arg(long, value_name = "C", value_parser = delimiter)]
    grid_delimiter: Option<u8>,
    /// The decimal mark of a .csv or .asc terrain [default: detected]
    #[arg(long, value_name = "MARK", ignore_case = true)]
    grid_decimal: Option<Decimal>,
    /// Pass over this many lines at the top of a .csv terrain
    #[arg(long, value_name = "N", default_value_t = 0)]
    grid_skip: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

impl DialectArgs {
    pub fn dialect(&self) -> Dialect {
        dialect(self.delimiter, self.decimal, self.skip)
    }
}

impl GridDialectArgs {
    pub fn dialect(&self) -> Dialect {
        dialect(self.grid_delimiter, self.grid_decimal, self.grid_skip)
    }
}

fn dialect(delimiter: Option<u8>, decimal: Option<Decimal>, skip: u64) -> Dialect {
    let mut dialect = Dialect::default();
    dialect.delimiter = delimiter;
    dialect.decimal = decimal.map(|mark| match mark {
        Decimal::Point => b'.',
        Decimal::Comma => b',',
    });
    dialect.skip = skip;
    dialect
}

fn delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if byte != b'"' => Ok(byte),
        _ => Err("it takes one character, `tab` or `space`".into()),
    }
}

//! Rows under named columns, as a table, JSON or CSV.

use clap::ValueEnum;
use gcnsat::escape::{inert, plain};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::table;

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
pub enum RecordFormat {
    #[default]
    Table,
    Json,
    Csv,
}

pub struct Records {
    pub columns: Vec<&'static str>,
    /// How many of the first columns hold text. The others hold numbers.
    pub labels: usize,
    pub rows: Vec<Vec<Value>>,
}

struct RecordObject<'o>(&'o [&'static str], &'o [Value]);

impl Serialize for RecordObject<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

/// A cost, to the thousandths that costs are counted in.
pub fn cost(value: f64) -> Value {
    let value = (value * 1000.0).round() / 1000.0;
    if value.fract() == 0.0 { (value as i64).into() } else { value.into() }
}

impl Records {
    pub fn text(&self, format: RecordFormat) -> String {
        let lines = |safe: fn(&str) -> String| {
            let cell = move |value: &Value| match value {
                Value::String(text) => safe(text),
                Value::Null => String::new(),
                number => number.to_string(),
            };
            let header = self.columns.iter().map(|column| column.to_string()).collect::<Vec<_>>();
            [header].into_iter().chain(self.rows.iter().map(move |row| row.iter().map(cell).collect()))
        };
        match format {
            RecordFormat::Table => table::aligned(self.labels, lines(plain)),
            RecordFormat::Json => {
                let objects: Vec<_> = self.rows.iter().map(|row| RecordObject(&self.columns, row)).collect();
                serde_json::to_string_pretty(&objects).expect("rows have only strings and numbers") + "\n"
            }
            RecordFormat::Csv => {
                let mut writer = csv::Writer::from_writer(Vec::new());
                lines(inert).for_each(|line| writer.write_record(line).expect("a row has a field for each column"));
                String::from_utf8(writer.into_inner().expect("memory can be written")).expect("the fields are text")
            }
        }
    }
}

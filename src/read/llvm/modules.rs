//! The modules of a text. There are several after `cat a.ll b.ll`, each with its own `#0` and `!0`.

use super::module::{Declarations, lines_starting};

#[derive(Debug)]
pub struct Modules {
    /// Each with the offset at which it starts. There is always one.
    all: Vec<(usize, Declarations)>,
    /// How many bytes have been scanned.
    scanned: usize,
    /// The last module is past its opening lines.
    has_body: bool,
}

impl Default for Modules {
    fn default() -> Self {
        Self { all: vec![(0, Declarations::default())], scanned: 0, has_body: false }
    }
}

impl Modules {
    /// Adds the next whole lines of the text. LLVM allows `source_filename` and `target` only at the top of a module,
    /// so a later one starts another.
    pub fn scan(&mut self, text: &str) {
        let openings = ["source_filename", "target"].into_iter().flat_map(|word| lines_starting(text, word));
        let mut starts: Vec<usize> = openings.map(|line| line.start).collect();
        starts.sort_unstable();
        let mut done = 0;
        for start in starts {
            self.extend_last(&text[done..start]);
            done = start;
            if std::mem::take(&mut self.has_body) {
                self.all.push((self.scanned, Declarations::default()));
            }
        }
        self.extend_last(&text[done..]);
    }

    fn extend_last(&mut self, text: &str) {
        let has_line = |word| lines_starting(text, word).next().is_some();
        self.has_body = self.has_body || has_line("define") || has_line("attributes");
        self.scanned += text.len();
        self.all.last_mut().expect("there is always a module").1.scan(text);
    }

    /// The module that an offset in the text lies in.
    pub fn at(&self, offset: usize) -> &Declarations {
        &self.all[self.all.partition_point(|(start, _)| *start <= offset) - 1].1
    }
}

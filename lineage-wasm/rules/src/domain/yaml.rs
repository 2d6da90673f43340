//! Reads a domain file as YAML 1.2, which JSON also is, and keeps the place of everything in it.

use lineage_proof::value::Map;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span};
use serde_json::Value as Json;

use super::read::{in_files, pointer_to};
use super::{Domain, Problem, csv};

pub const MAX_FILE: usize = 1 << 20;
const MAX_DEPTH: usize = 32;
/// Aliases may repeat a node, so the size of the result has a limit of its own.
const MAX_EXPANDED: usize = 4 * MAX_FILE;
/// A comment that starts so acknowledges warnings, by their codes.
const ALLOW: &str = "lineage: allow ";

/// Gives the text of a file beside the domain file, or says why it cannot.
pub type Beside<'a> = &'a dyn Fn(&str) -> Result<String, String>;

/// A domain, and where its parts stand in the file.
pub struct DomainFile {
    pub domain: Domain,
    places: Places,
}

#[derive(Default)]
struct Places {
    source: String,
    keys: Map<String, Marker>,
    values: Map<String, (Marker, String)>,
    /// By the pointer of their table's `rows`.
    files: Map<String, CsvPlaces>,
}

struct CsvPlaces {
    name: String,
    /// Line and column, by row and cell.
    cells: Vec<Vec<(usize, usize)>>,
}

impl DomainFile {
    /// Refuses a table whose rows are in another file.
    pub fn parse(source: &str) -> Result<Self, Problem> {
        let (definition, places) = load(source)?;
        Self::check(definition, places)
    }

    /// Rows from CSV files become part of the definition, and so are logged with it.
    pub fn parse_with(source: &str, beside: Beside) -> Result<Self, Problem> {
        let (mut definition, mut places) = load(source)?;
        let mut size = 0;
        for (table, name) in in_files(&definition).map_err(|problem| places.locate(problem))? {
            let pointer = format!("{}/rows", pointer_to("/tables", &table.name));
            let unread = |cause: String| {
                let problem = Problem::at(&pointer, format!("cannot read {name:?}: {cause}"));
                places.locate(problem.advising("name a CSV file in the domain file's folder, or write the rows out"))
            };
            if name.contains(':') || name.split(['/', '\\']).any(|step| step.is_empty() || step == "..") {
                return Err(unread("it is not within that folder".into()));
            }
            let text = beside(&name).map_err(unread)?;
            size += text.len();
            if size > MAX_FILE {
                return Err(unread(format!("together, the CSV files are over the limit of {MAX_FILE} bytes")));
            }
            let in_file = |mut problem: Problem| {
                problem.pointer = pointer.clone();
                problem.in_file(name.as_str())
            };
            let rows = csv::rows(&table, &text).map_err(in_file)?;
            let (rows, cells): (Vec<_>, _) = rows.into_iter().map(|row| (row.cells, row.positions)).unzip();
            definition["tables"][table.name.as_str()]["rows"] = rows.into();
            places.files.insert(pointer, CsvPlaces { name, cells });
        }
        Self::check(definition, places)
    }

    fn check(definition: Json, places: Places) -> Result<Self, Problem> {
        let mut domain = Domain::from_definition(definition).map_err(|problem| places.locate(problem))?;
        let warnings = domain.warnings.into_iter().map(|warning| places.locate(warning));
        domain.warnings = warnings.filter(|warning| !places.acknowledges(warning)).collect();
        Ok(Self { domain, places })
    }

    /// Adds line and column to a problem that was found later.
    pub fn locate(&self, problem: Problem) -> Problem {
        self.places.locate(problem)
    }
}

fn load(source: &str) -> Result<(Json, Places), Problem> {
    if source.len() > MAX_FILE {
        return Err(Problem::at("", format!("the file is over the limit of {MAX_FILE} bytes")));
    }
    let source = source.trim_start_matches('\u{feff}');
    let places = Places { source: source.to_owned(), ..Places::default() };
    let mut loader = Loader { events: Parser::new_from_str(source), places, anchors: Map::default(), size: 0 };
    Ok((loader.document()?, loader.places))
}

impl Places {
    /// Whether a comment allows the warning: on or just above its line, that of anything that holds it, or `domain`.
    fn acknowledges(&self, warning: &Problem) -> bool {
        let Some(code) = warning.code.filter(|_| self.source.contains(ALLOW)) else { return false };
        let pointer = warning.pointer.as_str();
        let holders = pointer.match_indices('/').skip(1).map(|(end, _)| &pointer[..end]).chain([pointer, "/domain"]);
        let starts = holders.filter_map(|holder| self.keys.get(holder).or(self.values.get(holder).map(|(at, _)| at)));
        let own = warning.position.filter(|_| warning.file.is_none()).map(|(line, _)| line);
        let lines: Vec<_> = self.source.lines().collect();
        let allows = |line: &str| {
            let codes = line.split('#').skip(1).filter_map(|comment| comment.trim_start().strip_prefix(ALLOW));
            codes.flat_map(|codes| codes.split([',', ' ', ':'])).any(|allowed| allowed == code)
        };
        starts.map(Marker::line).chain(own).any(|line| {
            let mut upwards = lines.iter().take(line).rev();
            upwards.next().is_some_and(|own| allows(own))
                || upwards.take_while(|above| above.trim_start().starts_with('#')).any(|above| allows(above))
        })
    }

    /// The file and the position of a row or a cell that came from CSV.
    fn in_csv(&self, pointer: &str) -> Option<(&str, (usize, usize))> {
        self.files.iter().find_map(|(rows, file)| {
            let mut steps = pointer.strip_prefix(rows.as_str())?.strip_prefix('/')?.split('/').map(str::parse::<usize>);
            let row = file.cells.get(steps.next()?.ok()?)?;
            let position = match steps.next() {
                Some(cell) => *row.get(cell.ok()?)?,
                None => (row.first()?.0, 1),
            };
            Some((file.name.as_str(), position))
        })
    }

    fn locate(&self, problem: Problem) -> Problem {
        if let Some((file, position)) = self.in_csv(&problem.pointer) {
            return problem.in_file(file).at_position(position);
        }
        let key = self.keys.get(&problem.pointer).filter(|_| problem.offset.is_none()).map(position);
        let value = || self.values.get(&problem.pointer).map(|(start, text)| self.within(start, text, problem.offset));
        let parent = || {
            let mut ancestors = problem.pointer.rmatch_indices('/').map(|(end, _)| &problem.pointer[..end]);
            ancestors
                .find_map(|pointer| self.keys.get(pointer).or(self.values.get(pointer).map(|(at, _)| at)))
                .map(position)
        };
        let position = key.or_else(value).or_else(parent).unwrap_or((1, 1));
        problem.at_position(position)
    }

    /// Finds a byte of a scalar in the source by matching its visible characters, since quoting and folding move them.
    fn within(&self, start: &Marker, text: &str, offset: Option<usize>) -> (usize, usize) {
        let offset = offset.unwrap_or(0);
        let wanted = text.char_indices().filter(|(at, c)| *at <= offset && !c.is_whitespace()).map(|(_, c)| c);
        let lines = self.source.lines().zip(1..).skip(start.line().saturating_sub(1));
        let mut source =
            lines.flat_map(|(text, line)| text.chars().zip(1..).map(move |(c, column)| (c, (line, column))));
        let mut source = source.by_ref().skip(start.col());
        wanted.map_while(|c| source.find(|(seen, _)| *seen == c)).last().map_or(position(start), |(_, place)| place)
    }
}

fn position(marker: &Marker) -> (usize, usize) {
    (marker.line(), marker.col() + 1)
}

fn problem(marker: &Marker, message: impl Into<String>) -> Problem {
    Problem::at("", message).at_position(position(marker))
}

struct Loader<'a> {
    events: Parser<'a, saphyr_parser::StrInput<'a>>,
    places: Places,
    anchors: Map<usize, (Json, usize)>,
    size: usize,
}

impl<'a> Loader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Problem> {
        self.events.next().unwrap_or(Ok((Event::StreamEnd, Span::default()))).map_err(|error| {
            let advice = "indent with spaces, and quote a value that holds `: ` or starts with a quote or a brace";
            // It looks like a space, and comes with text pasted from a page.
            let misleads = |line: &str| line.contains(":\u{a0}") || line.trim_start_matches(' ').starts_with('\u{a0}');
            let pasted = self.places.source.lines().position(misleads);
            let advice = pasted.map_or(advice.into(), |at| format!("line {} has a no-break space; retype it", at + 1));
            problem(error.marker(), format!("this is not valid YAML: {}", error.info())).suggesting(advice)
        })
    }

    fn document(&mut self) -> Result<Json, Problem> {
        let mut found = None;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(found.unwrap_or_default()),
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (event, span) => match (self.node(event, span, "", 0)?, &found) {
                    (Json::Null, _) => {}
                    (document, None) => found = Some(document),
                    _ => {
                        return Err(
                            problem(&span.start, "a second document starts here").advising("keep one domain to a file")
                        );
                    }
                },
            }
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, pointer: &str, depth: usize) -> Result<Json, Problem> {
        if depth > MAX_DEPTH {
            return Err(problem(&span.start, format!("the file nests deeper than the limit of {MAX_DEPTH}")));
        }
        let (size_before, mut text) = (self.size, String::new());
        let (json, anchor) = match event {
            Event::Scalar(scalar, style, anchor, _) => {
                text = scalar.into_owned();
                (if style == ScalarStyle::Plain { plain(&text) } else { text.as_str().into() }, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.sequence(pointer, depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(pointer, depth)?, anchor),
            Event::Alias(anchor) => {
                let (json, size) =
                    self.anchors.get(&anchor).ok_or_else(|| problem(&span.start, "an alias holds itself"))?;
                self.size += size;
                (json.clone(), 0)
            }
            _ => return Err(problem(&span.start, "the file ends too early")),
        };
        self.size += 8 + text.len();
        if self.size > MAX_EXPANDED {
            return Err(problem(
                &span.start,
                format!("with its aliases the file is over the limit of {MAX_EXPANDED} bytes"),
            ));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, (json.clone(), self.size - size_before));
        }
        self.places.values.insert(pointer.to_owned(), (span.start, text));
        Ok(json)
    }

    fn sequence(&mut self, pointer: &str, depth: usize) -> Result<Json, Problem> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(items.into()),
                (event, span) => {
                    items.push(self.node(event, span, &format!("{pointer}/{}", items.len()), depth + 1)?)
                }
            }
        }
    }

    fn mapping(&mut self, pointer: &str, depth: usize) -> Result<Json, Problem> {
        let mut entries = serde_json::Map::new();
        loop {
            let (key, at) = match self.next()? {
                (Event::MappingEnd, _) => return Ok(entries.into()),
                (Event::Scalar(key, ..), span) => (key.into_owned(), span.start),
                (_, span) => {
                    return Err(problem(&span.start, "a key must be text").advising("quote a text that holds braces"));
                }
            };
            if entries.contains_key(&key) {
                return Err(problem(&at, format!("the key `{key}` appears twice")).advising("remove or rename one"));
            }
            let inner = pointer_to(pointer, &key);
            let (event, span) = self.next()?;
            self.size += key.len();
            entries.insert(key, self.node(event, span, &inner, depth + 1)?);
            self.places.keys.insert(inner, at);
        }
    }
}

/// The core schema, less the number forms that JSON lacks.
fn plain(text: &str) -> Json {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => text.parse().map_or_else(|_| text.into(), Json::Number),
    }
}
